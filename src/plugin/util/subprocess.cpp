#include "plugin/util/subprocess.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <functional>
#include <memory>
#include <thread>

extern char** environ;  // NOLINT: POSIX declares it in no header

namespace plugin {
namespace {

volatile std::sig_atomic_t interrupt = 0;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables): a handler's

void throw_if_interrupted() {
  if (interrupt != 0) throw Interrupted{interrupt};
}

// A child's stream. A file, unlike a pipe, needs no reader while the child runs.
class Scratch {
 public:
  explicit Scratch(const std::string& content = "") : file_(std::tmpfile()) {
    if (!file_ || std::fwrite(content.data(), 1, content.size(), file_.get()) != content.size() ||
        std::fseek(file_.get(), 0, SEEK_SET) != 0) {
      throw Failure(std::string("cannot write a temporary file: ") + std::strerror(errno));
    }
  }
  [[nodiscard]] int fd() const { return fileno(file_.get()); }
  [[nodiscard]] std::size_t size() const {
    struct stat facts {};
    return fstat(fd(), &facts) == 0 ? static_cast<std::size_t>(facts.st_size) : 0;
  }
  [[nodiscard]] std::string read(std::size_t most) const {
    std::string content(std::min(size(), most), '\0');
    if (pread(fd(), content.data(), content.size(), 0) < 0) throw Failure("cannot read a temporary file");
    return content;
  }

 private:
  struct Close {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };
  std::unique_ptr<std::FILE, Close> file_;
};

// 0 if there is no such program.
pid_t start(Words command, const std::vector<int>& streams, bool own_group) {
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (std::size_t fd = 0; fd < streams.size(); ++fd) {
    posix_spawn_file_actions_adddup2(&actions, streams[fd], static_cast<int>(fd));
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (own_group) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0 && error != ENOENT) throw Failure("cannot run " + command[0] + ": " + std::strerror(error));
  return error == 0 ? child : 0;
}

int finish(pid_t child, const std::function<bool()>& is_over_limit, bool shielded) {
  using std::chrono::milliseconds;
  const Clock::time_point began = Clock::now();
  int status = 0;
  for (bool stopped = false; waitpid(child, &status, WNOHANG) == 0;) {
    if (is_over_limit()) kill(child, SIGKILL);
    if (interrupt != 0 && !shielded && !stopped) stopped = kill(child, SIGTERM) == 0;
    // Dozens of threads may wait here, so the pause grows with the wait.
    const auto tenth = std::chrono::duration_cast<milliseconds>(Clock::now() - began) / 10;
    std::this_thread::sleep_for(std::clamp(tenth, milliseconds(10), milliseconds(50)));
  }
  throw_if_interrupted();
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace

std::optional<Output> run(const Words& command, const RunOptions& options) {
  throw_if_interrupted();
  const Scratch in(options.input);
  const Scratch out;
  const Scratch err;
  const pid_t child = start(command, {in.fd(), out.fd(), err.fd()}, options.shielded);
  if (child == 0) return std::nullopt;
  const Clock::time_point give_up_at = Clock::now() + options.limit;
  const auto is_late = [&] { return Clock::now() > give_up_at; };
  const auto is_long = [&] { return std::max(out.size(), err.size()) > options.most_bytes; };
  const auto is_over_limit = [&] { return is_late() || is_long(); };
  Output output{finish(child, is_over_limit, options.shielded), out.read(options.most_bytes),
                err.read(options.most_bytes)};
  output.was_cut = is_long() || (output.status == 128 + SIGKILL && is_late());
  if (is_long()) {
    output.err = command[0] + " wrote more than " + std::to_string(options.most_bytes) + " bytes";
  } else if (output.was_cut) {
    output.err = command[0] + " gave no answer in " + std::to_string(options.limit.count()) + " s";
  }
  return output;
}

int run_attached(const Words& command) {
  throw_if_interrupted();
  const pid_t child = start(command, {}, false);
  if (child == 0) throw Failure("cannot run " + command[0] + ": it is not on PATH");
  const auto has_no_limit = [] { return false; };
  return finish(child, has_no_limit, false);
}

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int signal) { interrupt = signal; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaction(signal, &action, nullptr);
}

void pause_briefly() {
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  throw_if_interrupted();
}

}  // namespace plugin
