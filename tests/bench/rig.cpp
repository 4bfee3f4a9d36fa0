#include "rig.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <fstream>
#include <stdexcept>
#include <thread>

namespace bench {

double microseconds() {
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void rest(double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

Pin::Pin(bool pinned) : pinned_(pinned) {
  sched_getaffinity(0, sizeof before_, &before_);
  cpu_set_t one{};
  CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
  if (pinned && sched_setaffinity(0, sizeof one, &one) != 0) throw std::runtime_error("cannot keep to one CPU");
}

Rig::Rig(const Words& command)
    : started_at_(static_cast<double*>(
          mmap(nullptr, sizeof(double), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0))) {
  Words words = command;
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::array<int, 2> out{};
  std::array<int, 2> go{};
  if (pipe2(out.data(), O_CLOEXEC) != 0 || pipe2(go.data(), O_CLOEXEC) != 0) throw std::runtime_error("pipe");
  pid_ = static_cast<pid_t>(syscall(SYS_clone, CLONE_NEWPID | CLONE_NEWNS | SIGCHLD, 0, 0, 0, 0));
  if (pid_ < 0) throw std::runtime_error("cannot make a PID namespace");
  if (pid_ == 0) {
    char nothing = 0;
    std::string path = "PATH=/usr/bin:/bin";
    const std::array<char*, 2> environment{path.data(), nullptr};
    close(go[1]);
    if (mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0) _exit(99);
    if (mount("proc", "/proc", "proc", 0, nullptr) != 0 || ::read(go[0], &nothing, 1) != 0) _exit(99);
    setsid();
    dup2(out[1], STDOUT_FILENO);
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    *started_at_ = microseconds();
    execve(arguments[0], arguments.data(), environment.data());
    _exit(127);
  }
  mounts_ = open(("/proc/" + std::to_string(pid_) + "/ns/mnt").c_str(), O_RDONLY | O_CLOEXEC);
  output_ = out[0];
  for (const int fd : {out[1], go[0], go[1]}) close(fd);
}

Rig::~Rig() {
  if (pid_ > 0) {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  close(output_);
  close(mounts_);
  munmap(started_at_, sizeof(double));
}

void Rig::await_line() const {
  for (char c = 0; c != '\n';) {
    if (::read(output_, &c, 1) != 1) throw std::runtime_error("the command ended early");
  }
}

double Rig::await_exit(int status) {
  int got = 0;
  waitpid(pid_, &got, 0);
  const double now = microseconds();
  pid_ = -1;
  if (status >= 0 && (!WIFEXITED(got) || WEXITSTATUS(got) != status)) {
    throw std::runtime_error("wait status " + std::to_string(got));
  }
  return now;
}

void Rig::send(int signal) const { kill(pid_, signal); }

pid_t Rig::find(const std::string& name) const {
  const std::string folder = "/proc/" + std::to_string(pid_);
  std::string own;
  std::ifstream(folder + "/comm") >> own;
  pid_t found = pid_;
  std::ifstream children(folder + "/task/" + std::to_string(pid_) + "/children");
  for (pid_t child = 0; own != name && children >> child;) found = child;
  return found;
}

double Rig::read(const std::string& file, const std::string& key) const {
  std::ifstream text("/proc/" + std::to_string(pid_) + "/" + file);
  for (std::string word; !key.empty() && word != key && text >> word;) continue;
  double value = 0;
  if (!(text >> value)) throw std::runtime_error("no " + key + " in " + file);
  return value;
}

double Rig::switches() const {
  return read("status", "voluntary_ctxt_switches:") + read("status", "nonvoluntary_ctxt_switches:");
}

}  // namespace bench
