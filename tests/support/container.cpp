#include "support/container.h"

#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

namespace support {
namespace {

void or_die(bool succeeded, const char* what) {
  if (succeeded) return;
  std::perror(what);
  _exit(99);
}

void raise_loopback() {
  ifreq request{};
  std::string("lo").copy(request.ifr_name, 2);
  request.ifr_flags = IFF_UP;
  or_die(ioctl(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), SIOCSIFFLAGS, &request) == 0, "loopback");
}

class Session : public Child {
 public:
  Session(pid_t init, const std::string& command, const Setup& setup) {
    const std::string folder = std::filesystem::current_path();
    start(command, setup, 0, [&] {
      for (const char* kind : {"net", "pid", "mnt"}) {
        const std::string path = "/proc/" + std::to_string(init) + "/ns/" + kind;
        or_die(setns(open(path.c_str(), O_RDONLY | O_CLOEXEC), 0) == 0, "setns");
      }
      or_die(chdir(folder.c_str()) == 0, "chdir");
      const pid_t inside = fork();
      or_die(inside >= 0, "fork");
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (inside == 0) return;
      int status = 0;
      waitpid(inside, &status, 0);
      _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
    });
  }
};

}  // namespace

Container::Container(const std::string& command, const Setup& setup, const std::string& first) {
  start(first + "\nexec " + command, setup, CLONE_NEWPID | CLONE_NEWNS | CLONE_NEWNET, [&] {
    or_die(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0, "private mounts");
    if (setup.mount_proc) or_die(mount("proc", "/proc", "proc", 0, nullptr) == 0, "mount /proc");
    raise_loopback();
  });
}

Child Container::enter(const std::string& command, const Setup& setup) const {
  Session session(pid(), command, setup);
  return std::move(static_cast<Child&>(session));
}

Outcome Container::exec(const std::string& command) const {
  Child session = enter(command);
  session.close_input();
  return {session.finish(), session.output()};
}

void Container::await_success(const std::string& command) const {
  await_true(command, [&] { return exec(command).status == 0; });
}

void Container::await_true(const std::string& what, const std::function<bool()>& holds) const {
  eventually(what, [&] {
    if (holds()) return true;
    const std::string status = read_file("/proc/" + std::to_string(pid()) + "/status");
    if (!status.empty() && !has(status, "State:\tZ")) return false;
    require_called_tools();
    FAIL("the container ended before it came true that ", what);
    return false;
  });
}

void Container::await_idle() const {
  const std::string proc = "/proc/" + std::to_string(pid());
  await_true("podinit is idle", [&] {
    const std::string where = read_file(proc + "/wchan");
    return read_file(proc + "/comm") != "sh\n" && (has(where, "sigtimedwait") || has(where, "poll"));
  });
}

Outcome run_as_init(const std::string& command, const std::string& first) {
  Container container(command, {}, first);
  container.close_input();
  return {container.finish(), container.output()};
}

bool is_real_root() { return has(read_file("/proc/self/uid_map"), "4294967295"); }

}  // namespace support
