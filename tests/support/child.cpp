#include "support/child.h"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <fstream>
#include <iostream>
#include <sstream>
#include <thread>
#include <utility>

#include "support/tap.h"

namespace support {
namespace {

using Clock = std::chrono::steady_clock;

Clock::time_point patience_ends() {
  const char* given = std::getenv("TEST_PATIENCE");
  return Clock::now() + std::chrono::seconds(given != nullptr ? std::stoi(given) : patience_seconds);
}

}  // namespace

Child::Child(const std::string& command, const Setup& setup) { start(command, setup, 0, {}); }

Child::Child(Child&& other) noexcept
    : pid_(std::exchange(other.pid_, -1)),
      status_(other.status_),
      from_(std::exchange(other.from_, -1)),
      to_(std::exchange(other.to_, -1)),
      output_(std::move(other.output_)) {}

Child::~Child() {
  if (pid_ > 0 && status_ < 0) {
    kill(-pid_, SIGKILL);
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  close(from_);
  close(to_);
}

void Child::start(const std::string& command, const Setup& setup, int clone_flags,
                  const std::function<void()>& isolate) {
  std::array<int, 2> in{};
  std::array<int, 2> out{};
  if (setup.terminal) {
    const winsize size{40, 200, 0, 0};
    REQUIRE(openpty(out.data(), &out[1], nullptr, nullptr, &size) == 0);
    fcntl(out[0], F_SETFD, FD_CLOEXEC);
    in = {dup(out[1]), fcntl(out[0], F_DUPFD_CLOEXEC, 0)};
  } else {
    REQUIRE((pipe2(in.data(), O_CLOEXEC) == 0 && pipe2(out.data(), O_CLOEXEC) == 0));
  }
  pid_ = static_cast<pid_t>(syscall(SYS_clone, clone_flags | SIGCHLD, 0, 0, 0, 0));
  REQUIRE(pid_ >= 0);
  if (pid_ == 0) {
    dup2(in[0], STDIN_FILENO);
    dup2(out[1], STDOUT_FILENO);
    dup2(out[1], STDERR_FILENO);
    closefrom(STDERR_FILENO + 1);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int number = 1; number < SIGRTMIN; ++number) static_cast<void>(signal(number, SIG_DFL));
    if (isolate) isolate();
    setsid();
    if (setup.terminal) ioctl(STDIN_FILENO, TIOCSCTTY, 0);
    if (setup.before_exec) setup.before_exec();
    execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
    _exit(127);
  }
  close(in[0]);
  close(out[1]);
  to_ = in[1];
  from_ = out[0];
}

// False at the end of the output.
bool Child::read_some(int timeout_ms) {
  std::array<char, 65536> buffer{};
  for (pollfd ready{from_, POLLIN, 0}; poll(&ready, 1, std::exchange(timeout_ms, 0)) > 0;) {
    const ssize_t size = read(from_, buffer.data(), buffer.size());
    if (size <= 0) return false;
    output_.append(buffer.data(), static_cast<std::size_t>(size));
  }
  return true;
}

void Child::await(const std::string& text, int times) {
  const auto end = patience_ends();
  bool open = true;
  while (occurrences(output_, text) < times) {
    require_called_tools();
    if (!open || Clock::now() > end) FAIL("never saw '", text, "' ", times, " time(s) in:\n", output_);
    open = read_some(100);
  }
}

bool Child::alive() {
  int status = 0;
  if (status_ < 0 && waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return status_ < 0;
}

int Child::finish() {
  for (const auto end = patience_ends(); alive();) {
    require_called_tools();
    if (Clock::now() > end) FAIL("it never ended; output:\n", output_);
    if (!read_some(5)) std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  require_called_tools();
  read_some(0);
  return status_;
}

int Child::stop(int signal) {
  send(signal);
  return finish();
}

void Child::send(int signal) const { REQUIRE((status_ < 0 && kill(pid_, signal) == 0)); }

void Child::type(const std::string& keys) const { REQUIRE(write(to_, keys.data(), keys.size()) == std::ssize(keys)); }

void Child::resize(unsigned short rows, unsigned short columns) const {
  const winsize size{rows, columns, 0, 0};
  REQUIRE(ioctl(from_, TIOCSWINSZ, &size) == 0);
}

void Child::close_input() { close(std::exchange(to_, -1)); }

const std::string& Child::output() {
  read_some(0);
  return output_;
}

int Child::count(const std::string& text) { return occurrences(output(), text); }

Outcome run(const std::string& command) {
  Child child(command);
  child.close_input();
  return {child.finish(), child.output()};
}

std::string must(const std::string& command) {
  const Outcome outcome = run(command);
  REQUIRE_MESSAGE(outcome.status == 0, command, "\n", outcome.output);
  return outcome.output;
}

void eventually(const std::string& what, const std::function<bool()>& holds) {
  auto pause = std::chrono::milliseconds(1);
  for (const auto end = patience_ends(); !holds(); pause = std::min(pause * 2, std::chrono::milliseconds(200))) {
    require_called_tools();
    if (Clock::now() > end) FAIL("it never came true that ", what);
    std::this_thread::sleep_for(pause);
  }
}

bool has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; at += part.size()) ++count;
  return count;
}

std::string shell_quote(const std::string& word) {
  std::string result = "'";
  for (const char c : word) result += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return result + "'";
}

std::string read_file(const std::string& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

void write_file(const std::string& path, const std::string& content, mode_t mode) {
  std::ofstream(path, std::ios::binary) << content;
  REQUIRE_MESSAGE(chmod(path.c_str(), mode) == 0, path);
}

void require_called_tools() {
  const std::string missing = read_file(std::getenv("TEST_MISSING"));
  if (!missing.empty()) FAIL("this test needs ", missing.substr(0, missing.find('\n')));
}

void require_installed(const std::string& path, const std::string& package) {
  if (access(path.c_str(), F_OK) != 0) FAIL("this test needs ", path, "; install the package ", package);
}

void skip(const std::string& why) {
  if (std::getenv("CI") != nullptr) FAIL("this test cannot run: ", why);
  Tap::state().why_skipped = why;
  std::cout << "skipped: " << why << std::endl;
}

}  // namespace support
