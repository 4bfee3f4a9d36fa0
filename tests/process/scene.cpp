#include "process/scene.h"

#include <algorithm>
#include <filesystem>
#include <thread>

namespace support {
namespace {

namespace fs = std::filesystem;

std::string proc(pid_t pid) { return "/proc/" + std::to_string(pid); }

std::string link_target(const fs::path& link) {
  std::error_code gone;
  return fs::read_symlink(link, gone);
}

long context_switches(pid_t pid) {
  return std::stol(status_field(pid, "voluntary_ctxt_switches")) +
         std::stol(status_field(pid, "nonvoluntary_ctxt_switches"));
}

}  // namespace

std::string sh(const std::string& script) { return "sh -c " + shell_quote(script); }

std::string bash(const std::string& script) { return "bash -c " + shell_quote(script); }

Container start(const std::string& arguments, int ready, const Setup& setup) {
  Container container("podinit " + arguments, setup, "ulimit -c 0");
  container.await("ready", ready);
  container.await_idle();
  return container;
}

void open_gate(const std::string& name) { write_file(name, ""); }

std::string got(const std::string& name, int signal) { return name + " got " + std::to_string(signal) + "."; }

void check_only_saved(Child& child, const std::string& name) {
  std::string output = child.output();
  const std::string woken = got(name, SIGCONT) + "\n";  // with no /proc
  if (has(output, woken)) output.erase(output.find(woken), woken.size());
  CHECK(output == name + " ready\n" + got(name, SIGTERM) + "\n" + name + " saved\n");
}

void check_saved(Child& child, const std::string& name) {
  CHECK_MESSAGE(child.count(got(name, SIGTERM)) == 1, child.output());
  CHECK_HAS(child.output(), name + " saved");
}

void check_not_signalled(Container& container, const std::string& role, const std::string& name) {
  await_scans(container);
  REQUIRE_FALSE_MESSAGE(has(container.output(), got(name, SIGTERM)), container.output());
  settle(container, role, name);
  CHECK_LACKS(container.output(), got(name, SIGTERM));
}

void check_not_signalled_later(Container& container, const std::string& role, const std::string& name) {
  watch_for_a_while();
  check_not_signalled(container, role, name);
}

bool in_order(const std::string& text, const std::string& earlier, const std::string& later) {
  return has(text, later) && text.find(earlier) < text.find(later);
}

std::vector<pid_t> find_processes(const Container& container, const std::string& command) {
  const std::string pid_namespace = link_target(proc(container.pid()) + "/ns/pid");
  std::vector<pid_t> found;
  if (pid_namespace.empty()) return found;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    if (link_target(entry.path() / "ns/pid") != pid_namespace) continue;
    std::string line = read_file(entry.path() / "cmdline");
    std::replace(line.begin(), line.end(), '\0', ' ');
    if (line.starts_with(command)) found.push_back(std::stoi(entry.path().filename()));
  }
  return found;
}

pid_t await_process(const Container& container, const std::string& command) {
  std::vector<pid_t> found;
  container.await_true(command + " runs", [&] { return !(found = find_processes(container, command)).empty(); });
  return found.front();
}

void await_gone(const Container& container, const std::string& command) {
  eventually(command + " is gone", [&] { return find_processes(container, command).empty(); });
}

void await_adopted(const Container& container, const std::string& command) {
  const pid_t orphan = await_process(container, command);
  container.await_true(command + " is an orphan",
                       [&] { return status_field(orphan, "PPid") == std::to_string(container.pid()); });
  settle(container);
}

std::string label_of(pid_t pid) {
  const std::string pids = status_field(pid, "NSpid");
  const std::string name = read_file(proc(pid) + "/comm");
  return "pid " + pids.substr(pids.rfind('\t') + 1) + " (" + name.substr(0, name.find('\n')) + ")";
}

std::string status_field(pid_t pid, const std::string& name) {
  const std::string status = read_file(proc(pid) + "/status");
  const std::size_t label = status.find("\n" + name + ":\t");
  if (label == std::string::npos) return "";
  const std::size_t value = label + name.size() + 3;
  return status.substr(value, status.find('\n', value) - value);
}

void await_state(pid_t pid, char state) {
  eventually(std::string("the state is ") + state, [&] { return status_field(pid, "State").starts_with(state); });
}

std::string descriptors_of(pid_t pid) {
  std::string lines;
  for (const fs::directory_entry& entry : fs::directory_iterator(proc(pid) + "/fd")) {
    lines += entry.path().filename().string() + " " + link_target(entry) + "\n";
  }
  return lines;
}

bool has_no_signal_pending(pid_t pid) { return status_field(pid, "ShdPnd") == "0000000000000000"; }

void settle(const Container& container) {
  container.await_true("no signal is pending", [&] { return has_no_signal_pending(container.pid()); });
  container.await_idle();
}

void settle(Container& container, const std::string& role, const std::string& name) {
  // Pending signals are taken in the order of their numbers.
  const int last = SIGRTMAX;
  settle(container);
  const int seen = container.count(got(name, last));
  REQUIRE(kill(await_process(container, "actor " + role + " " + name), last) == 0);
  container.await(got(name, last), seen + 1);
}

void await_scans(const Container& container) {
  // One to see what the last signals did, one to act on that, and one to spare.
  constexpr int scans = 3;
  const auto sleeps = [&] { return std::stol("0" + status_field(container.pid(), "voluntary_ctxt_switches")); };
  settle(container);
  for (int scan = 0; scan < scans; ++scan) {
    const long before = sleeps();
    container.await_true("podinit has scanned again", [&] { return sleeps() > before; });
    container.await_idle();
  }
}

void settle_any_init(const Container& container) {
  container.await_true("no signal is pending", [&] { return has_no_signal_pending(container.pid()); });
  await_state(container.pid(), 'S');
}

void watch_for_a_while(int milliseconds) { std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds)); }

long wake_ups(pid_t pid) {
  await_state(pid, 'S');
  const long before = context_switches(pid);
  watch_for_a_while(1200);
  return context_switches(pid) - before;
}

}  // namespace support
