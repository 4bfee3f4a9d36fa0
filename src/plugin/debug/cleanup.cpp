#include "plugin/debug/cleanup.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <set>
#include <sstream>

#include "plugin/util/terminal.h"

namespace plugin {
namespace {

// Each word from the pipe is +KIND/NAME or -KIND/NAME.
[[noreturn]] void delete_at_end_of(int pipe, const Kubectl& kubectl, std::chrono::seconds grace) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) static_cast<void>(std::signal(signal, SIG_IGN));
  setpgid(0, 0);
  std::stringstream orders;
  for (char c = 0; read(pipe, &c, 1) == 1;) orders << c;
  std::set<std::string> names;
  for (std::string order; orders >> order;) {
    order[0] == '+' ? static_cast<void>(names.insert(order.substr(1)))
                    : static_cast<void>(names.erase(order.substr(1)));
  }
  if (names.empty()) _exit(0);
  const std::chrono::seconds patience = grace + std::chrono::minutes(1);
  const Words arguments = Words{"delete", "--ignore-not-found"} + Words(names.begin(), names.end());
  const Output output = run(kubectl.command(arguments), {.limit = patience}).value_or(Output{1});
  if (output.status != 0) say("cannot clean up: " + reason_of(output) + "; run " + kubectl.shown(arguments));
  _exit(0);
}

}  // namespace

Cleanup::Cleanup(const Kubectl& kubectl, std::chrono::seconds grace) : kubectl_(kubectl) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0 || (deleter_ = fork()) < 0) throw Failure("cannot start a process to clean up");
  close(ends[deleter_ == 0 ? 1 : 0]);
  if (deleter_ == 0) delete_at_end_of(ends[0], kubectl, grace);
  pipe_ = ends[1];
  fcntl(pipe_, F_SETFD, FD_CLOEXEC);
  catch_interrupts();
}

Cleanup::~Cleanup() {
  close(pipe_);
  waitpid(deleter_, nullptr, 0);
}

void Cleanup::tell(char sign, const Json& object) const {
  const std::string order = sign + text_at(object, "/kind") + "/" + text_at(object, "/metadata/name") + "\n";
  if (write(pipe_, order.data(), order.size()) < 0) throw Failure("the process that cleans up has gone");
}

Json Cleanup::create(const Json& object) {
  tell('+', object);
  // This kubectl inherits the pipe, so that the deleting waits for it. Not `apply`, whose annotation holds only 256 kB.
  fcntl(pipe_, F_SETFD, 0);
  // With no validation, an older cluster passes over the fields that it does not know.
  const Output output = kubectl_.attempt({"create", "--validate=false", "-o", "json", "-f", "-"},
                                         {.input = object.dump(), .shielded = true});
  fcntl(pipe_, F_SETFD, FD_CLOEXEC);
  if (output.status == 0) return Json::parse(output.out);
  if (output.err.find("Error from server") != std::string::npos) {
    keep(object);  // refused, so there is nothing to delete
  }
  throw Failure("cannot create the " + text_at(object, "/kind") + " " + text_at(object, "/metadata/name") + ": " +
                reason_of(output));
}

void Cleanup::keep(const Json& object) const { tell('-', object); }

}  // namespace plugin
