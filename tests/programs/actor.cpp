// Stand-ins for the programs that people run in containers. Each prints "NAME ready", then what happens to it.
//   actor app NAME [MS]   on TERM, INT or QUIT, takes MS (300) to save; with "gate", saves once the file "go" exists
//   actor server NAME [MS] an app that listens on port 8080
//   actor once NAME [MS]  an app whose handler goes with the first signal, so that a second SIGTERM kills it
//   actor listen NAME     reports every signal, and never ends
//   actor master NAME     on TERM, lets its worker finish a job; the worker has no handler
//   actor thread NAME     an app whose main thread has ended
//   actor joiner NAME     an app that has moved into the group of its session's leader
//   actor crowd NAME N    leaves N sleeping processes, each in its own group
//   actor family NAME N   stays, with N sleeping children; none has a handler
//   actor orphans NAME N  makes N orphans, one after the other
//   actor storm NAME      forks without end, as do its children
#include <netinet/in.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <string>
#include <thread>

namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;

void say(const std::string& name, const std::string& what) {
  const std::string line = name + " " + what + "\n";
  if (write(STDOUT_FILENO, line.data(), line.size()) < 0) _exit(98);
}

// Past libc, which keeps some signals for itself.
constexpr std::uint64_t watched = ~(std::uint64_t{1} << (SIGCHLD - 1));

void block_signals() { syscall(SYS_rt_sigprocmask, SIG_SETMASK, &watched, nullptr, sizeof watched); }

int next_signal(const std::string& name, const timespec* timeout) {
  const auto signal = static_cast<int>(syscall(SYS_rt_sigtimedwait, &watched, nullptr, timeout, sizeof watched));
  if (signal > 0) say(name, "got " + std::to_string(signal) + ".");
  return signal;
}

// The handlers never run. They make /proc show what it shows of a real server.
void get_ready(const std::string& name) {
  block_signals();
  for (const int number : {SIGTERM, SIGINT, SIGQUIT}) {
    if (signal(number, [](int) {}) == SIG_IGN && number != SIGTERM) static_cast<void>(signal(number, SIG_IGN));
  }
  say(name, "ready");
}

void await_stop(const std::string& name) {
  get_ready(name);
  for (int signal = 0; signal != SIGTERM && signal != SIGINT && signal != SIGQUIT;) signal = next_signal(name, nullptr);
}

[[noreturn]] void save(const std::string& name, const std::string& how_long) {
  const bool gated = how_long == "gate";
  const auto end = steady_clock::now() + milliseconds(gated ? 0 : std::stoi(how_long));
  const timespec moment{0, 2'000'000};
  while (gated ? access("go", F_OK) != 0 : steady_clock::now() < end) next_signal(name, &moment);
  say(name, "saved");
  _exit(0);
}

[[noreturn]] void app(const std::string& name, const std::string& how_long) {
  await_stop(name);
  save(name, how_long);
}

[[noreturn]] void once(const std::string& name, const std::string& how_long) {
  await_stop(name);
  static_cast<void>(signal(SIGTERM, SIG_DFL));
  const std::uint64_t term = std::uint64_t{1} << (SIGTERM - 1);
  syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &term, nullptr, sizeof term);
  save(name, how_long);
}

bool listen_on_port() {
  const sockaddr_in address{AF_INET, htons(8080), {htonl(INADDR_LOOPBACK)}, {}};
  const int door = socket(AF_INET, SOCK_STREAM, 0);
  return bind(door, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 && listen(door, 1) == 0;
}

int master(const std::string& name) {
  std::array<int, 2> orders{};
  if (pipe(orders.data()) != 0) return 1;
  const pid_t worker = fork();
  close(orders[worker == 0 ? 1 : 0]);
  if (worker == 0) {
    char order = 0;
    if (read(orders[0], &order, 1) < 0) return 1;
    std::this_thread::sleep_for(milliseconds(300));
    say(name, "job finished");
    return 0;
  }
  get_ready(name);
  while (next_signal(name, nullptr) != SIGTERM) continue;
  close(orders[1]);
  return waitpid(worker, nullptr, 0) == worker ? 0 : 1;
}

// For a cgroup with a limit on processes, and nowhere else.
[[noreturn]] void storm(const std::string& name) {
  say(name, "ready");
  for (unsigned turn = 0;; ++turn) {
    if (fork() == 0 && turn % 3 == 0) setsid();
    std::this_thread::sleep_for(milliseconds(5));
  }
}

int crowd(const std::string& name, int count) {
  for (int made = 0; made < count; ++made) {
    const pid_t child = fork();
    if (child < 0) return 1;
    if (child == 0) pause();
    setpgid(child, child);
  }
  say(name, "ready");
  return 0;
}

int family(const std::string& name, int count) {
  for (int made = 0; made < count; ++made) {
    const pid_t child = fork();
    if (child < 0) return 1;
    if (child == 0) return pause();
  }
  say(name, "ready");
  return pause();
}

int orphans(const std::string& name, int count) {
  for (int made = 0; made < count; ++made) {
    const pid_t parent = fork();
    if (parent == 0) _exit(fork() < 0 ? 1 : 0);
    int status = 1;
    if (parent < 0 || waitpid(parent, &status, 0) < 0 || status != 0) return 1;
  }
  say(name, "ready");
  return 0;
}

}  // namespace

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape): a wrong call may crash it
  if (count < 3) return 2;
  const std::string role = arguments[1];
  const std::string name = arguments[2];
  const std::string amount = count > 3 ? arguments[3] : "300";
  if (role == "app" || (role == "server" && listen_on_port())) app(name, amount);
  if (role == "once") once(name, amount);
  if (role == "storm") storm(name);
  if (role == "master") return master(name);
  if (role == "crowd") return crowd(name, std::stoi(amount));
  if (role == "family") return family(name, std::stoi(amount));
  if (role == "orphans") return orphans(name, std::stoi(amount));
  if (role == "joiner" && setpgid(0, getsid(0)) == 0) app(name, amount);
  if (role == "thread") {
    block_signals();
    std::thread(app, name, amount).detach();
    syscall(SYS_exit, 0);
  }
  if (role != "listen") return 2;
  get_ready(name);
  for (;;) next_signal(name, nullptr);
}
