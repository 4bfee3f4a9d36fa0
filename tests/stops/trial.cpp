#include "stops/trial.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>

namespace stops {
namespace {

using namespace support;
namespace fs = std::filesystem;

constexpr const char* with_dockers_capabilities =
    "setpriv --inh-caps -all --bounding-set -all,+chown,+dac_override,+fowner,+fsetid,+kill,+setgid,+setuid,+setpcap,"
    "+net_bind_service,+net_raw,+sys_chroot,+mknod,+audit_write,+setfcap ";
constexpr const char* dockers_capability_mask = "00000000a80425fb";

std::string make_folder(const Files& files) {
  std::string folder = fs::current_path() / "XXXXXX";
  REQUIRE(mkdtemp(folder.data()) != nullptr);
  fs::permissions(folder, fs::perms::all);
  for (const auto& [name, content] : files) write_file(folder + "/" + name, content);
  return folder;
}

int lock_file(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0644);
  REQUIRE(flock(file, LOCK_EX) == 0);
  return file;
}

// How often each process of the container has run; nothing if one is awake.
std::optional<std::string> sleepers(pid_t init) {
  std::string all;
  std::error_code ended;
  for (const auto& entry : fs::directory_iterator("/proc/" + std::to_string(init) + "/root/proc", ended)) {
    const std::string pid = entry.path().filename();
    if (pid.find_first_not_of("0123456789") != std::string::npos) continue;
    const std::string status = read_file(entry.path() / "status");
    if (!has(status, "State:\tS") && !has(status, "State:\tZ")) return std::nullopt;
    all += pid + status.substr(status.find("\nvoluntary_ctxt_switches"));
  }
  return all.empty() ? std::nullopt : std::optional(all);
}

}  // namespace

Plans in_each_shell(const std::string& script, int ready, const std::string& init) {
  const std::string placeholder = "SHELL";
  Plans plans;
  for (const std::string shell : shells) {
    std::string text = script;
    while (has(text, placeholder)) text.replace(text.find(placeholder), placeholder.size(), shell);
    plans.push_back({shell + " -c " + shell_quote(text), ready, init});
  }
  return plans;
}

Plans operator+(Plans some, const Plans& more) {
  some.insert(some.end(), more.begin(), more.end());
  return some;
}

Trial::Trial(Plan plan)
    : plan_(std::move(plan)),
      folder_(make_folder(plan_.files)),
      running_(lock_file(folder_ + "/running")),
      container_(with_dockers_capabilities + plan_.init + " -- " + plan_.command, {.terminal = plan_.terminal},
                 "ulimit -c 0; cd " + folder_ + (plan_.open_stdin || plan_.terminal ? "" : "; exec </dev/null")) {}

Trial::~Trial() {
  close(running_);
  std::error_code still_in_use;
  fs::remove_all(folder_, still_in_use);
}

void Trial::await_rest() {
  INFO(story());
  container_.await("ready", plan_.ready);
  // One pass over /proc is no snapshot, but two that agree are.
  container_.await_true("every process sleeps", [&] {
    const auto first = sleepers(container_.pid());
    return first && first == sleepers(container_.pid());
  });
  REQUIRE(status_field(container_.pid(), "CapEff") == dockers_capability_mask);
}

void Trial::request(int signal) {
  since_request_ = {};
  container_.send(signal);
  REQUIRE(flock(running_, LOCK_UN) == 0);
}

bool Trial::ended() {
  if (!took_ && !container_.alive()) took_ = since_request_.seconds();
  return took_.has_value();
}

std::string Trial::story() { return plan_.init + " -- " + plan_.command + "\n" + container_.output(); }

std::list<Trial> stop_all(const Plans& plans, int signal) {
  std::list<Trial> trials;
  for (const Plan& plan : plans) trials.emplace_back(plan);
  for (Trial& trial : trials) trial.await_rest();
  for (Trial& trial : trials) trial.request(signal);
  const auto unfinished = [&] {
    std::string stories;
    for (Trial& trial : trials) stories += trial.ended() ? "" : trial.story();
    return stories;
  };
  INFO("still running:\n", unfinished());
  eventually("every container has ended", [&] { return unfinished().empty(); });
  return trials;
}

void check_saved_once(Trial& trial, const std::string& name) {
  CHECK(trial.container().count(got(name, SIGTERM)) == 1);
  CHECK(trial.said(name + " finished"));
}

}  // namespace stops
