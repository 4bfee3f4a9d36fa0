// Stand-ins for work that a stop can lose. Unlike an actor's, their handlers run, and they sleep while they wait.
// Each prints "NAME ready", "NAME got N." for a signal that it catches, and "NAME finished" once its work is safe.
//   mimic job NAME MS|endless [PORT]  has no handler, and ends MS after the file "running" can be locked
//   mimic careful NAME MS|endless     a job with a handler that gives the work up, as pg_dump's does
//   mimic app NAME MS [PORT]          on TERM, takes MS to save; a second TERM spoils the save
//   mimic store NAME PORT             keeps the work of a job or app that was given its PORT; ends on TERM
//   mimic listener NAME PORT          a store with no handler
//   mimic datagrams NAME PORT         is bound to a UDP port, and has no handler
//   mimic patient NAME COMMAND...     catches TERM, QUIT and WINCH, passes none on, and waits for COMMAND
//   mimic forward NAME COMMAND...     the same, but passes each on
//   mimic launcher NAME COMMAND...    passes TERM on, and exits at once
//   mimic deaf NAME COMMAND...        ignores TERM, though COMMAND does not, and waits for it
//   mimic sigwait NAME COMMAND...     blocks TERM, for COMMAND too, and exits when it comes
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdint>
#include <string>
#include <thread>

namespace {

using std::chrono::milliseconds;
using std::chrono::nanoseconds;

volatile std::sig_atomic_t caught = 0;

void say(const std::string& name, const std::string& what) {
  const std::string line = name + " " + what + "\n";
  if (write(STDOUT_FILENO, line.data(), line.size()) < 0) _exit(98);
}

void block(int number) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, number);
  sigprocmask(SIG_BLOCK, &set, nullptr);
}

// The handler runs only inside next_signal, so that none is missed.
void catch_signal(int number) {
  struct sigaction action {};
  action.sa_handler = [](int signal) { caught = signal; };
  sigfillset(&action.sa_mask);
  block(number);
  sigaction(number, &action, nullptr);
}

// 0 if the time ran out, or `input` became readable.
int next_signal(const std::string& name, const timespec* timeout = nullptr, int input = -1) {
  sigset_t none;
  sigemptyset(&none);
  pollfd readable{input, POLLIN, 0};
  caught = 0;
  ppoll(&readable, 1, timeout, &none);
  if (caught != 0 && caught != SIGCHLD) say(name, "got " + std::to_string(caught) + ".");
  return caught;
}

// A socket on which bind or connect has succeeded, or -1.
int socket_on(const char* port, int (*attach)(int, const sockaddr*, socklen_t), int type = SOCK_STREAM) {
  const sockaddr_in address{AF_INET, htons(static_cast<std::uint16_t>(std::stoi(port))), {htonl(INADDR_LOOPBACK)}, {}};
  const int made = socket(AF_INET, type, 0);
  return attach(made, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ? made : -1;
}

int finish(const std::string& name, const char* port) {
  char receipt = 0;
  const bool safe = port == nullptr || read(socket_on(port, connect), &receipt, 1) == 1;
  say(name, safe ? "finished" : "found no store");
  return safe ? 0 : 1;
}

int job(const std::string& name, const std::string& how_long, const char* port) {
  say(name, "ready");
  if (how_long == "endless") return pause();
  if (flock(open("running", O_RDONLY), LOCK_SH) != 0) return 1;
  std::this_thread::sleep_for(milliseconds(std::stoi(how_long)));
  return finish(name, port);
}

int careful_job(const std::string& name, const std::string& how_long) {
  static_cast<void>(std::signal(SIGTERM, [](int) { _exit(1); }));
  return job(name, how_long, nullptr);
}

int app(const std::string& name, const std::string& how_long, const char* port) {
  catch_signal(SIGTERM);
  say(name, "ready");
  while (next_signal(name) != SIGTERM) continue;
  const long length = nanoseconds(milliseconds(std::stoi(how_long))).count();
  const timespec save{length / 1'000'000'000, length % 1'000'000'000};
  if (next_signal(name, &save) != SIGTERM) return finish(name, port);
  say(name, "spoiled");
  return 1;
}

int store(const std::string& name, const char* port, bool with_handler) {
  const int door = socket_on(port, bind);
  if (listen(door, 8) != 0) return 1;
  if (with_handler) catch_signal(SIGTERM);
  say(name, "ready");
  while (next_signal(name, nullptr, door) != SIGTERM) {
    const int client = accept(door, nullptr, nullptr);
    send(client, "+", 1, MSG_NOSIGNAL);
    close(client);
  }
  return 0;
}

pid_t spawn(char** command) {
  const pid_t child = fork();
  if (child == 0) execvp(command[0], command);
  if (child <= 0) _exit(127);
  return child;
}

int parent(const std::string& name, char** command, bool forwards) {
  const pid_t child = spawn(command);
  for (const int number : {SIGTERM, SIGQUIT, SIGWINCH, SIGCHLD}) catch_signal(number);
  say(name, "ready");
  while (waitpid(child, nullptr, WNOHANG) == 0) {
    const int signal = next_signal(name);
    if (forwards && signal != SIGCHLD) kill(child, signal);
  }
  return 0;
}

int launcher(const std::string& name, char** command) {
  const pid_t child = spawn(command);
  catch_signal(SIGTERM);
  say(name, "ready");
  return kill(child, next_signal(name));
}

int deaf_parent(const std::string& name, char** command) {
  const pid_t child = spawn(command);
  static_cast<void>(std::signal(SIGTERM, SIG_IGN));
  say(name, "ready");
  return waitpid(child, nullptr, 0) == child ? 0 : 1;
}

int await_blocked_term(const std::string& name, char** command) {
  block(SIGTERM);
  spawn(command);
  say(name, "ready");
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, nullptr, &blocked);
  int signal = 0;
  sigwait(&blocked, &signal);
  say(name, "got " + std::to_string(signal) + ".");
  return 0;
}

}  // namespace

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape): a wrong call may crash it
  if (count < 4) return 2;
  const std::string role = arguments[1];
  const std::string name = arguments[2];
  char** rest = arguments + 3;
  if (role == "job") return job(name, rest[0], rest[1]);
  if (role == "careful") return careful_job(name, rest[0]);
  if (role == "datagrams") return socket_on(rest[0], bind, SOCK_DGRAM) >= 0 ? job(name, "endless", nullptr) : 1;
  if (role == "launcher") return launcher(name, rest);
  if (role == "deaf") return deaf_parent(name, rest);
  if (role == "app") return app(name, rest[0], rest[1]);
  if (role == "store" || role == "listener") return store(name, rest[0], role == "store");
  if (role == "patient" || role == "forward") return parent(name, rest, role == "forward");
  if (role == "sigwait") return await_blocked_term(name, rest);
  return 2;
}
