// usage: contain own|shared PROC_OPTIONS COMMAND...
// Runs COMMAND as PID 1 of new PID and mount namespaces. With "own" it gets a cgroup namespace too, as under a runtime
// on cgroup v2; BusyBox's unshare cannot make one.
#include <err.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace {

void must(long result, const char* what) {
  if (result < 0) err(99, "%s", what);
}

[[noreturn]] void become(bool own_cgroups, const char* proc_options, char** command) {
  must(prctl(PR_SET_PDEATHSIG, SIGKILL), "prctl");
  must(mount("proc", "/proc", "proc", 0, proc_options), "/proc");
  if (own_cgroups) {
    must(umount("/sys/fs/cgroup"), "umount");
    must(mount("none", "/sys/fs/cgroup", "cgroup2", MS_RDONLY, nullptr), "/sys/fs/cgroup");
  }
  // A shell's background job starts with these ignored, and a container does not.
  static_cast<void>(signal(SIGINT, SIG_DFL));
  static_cast<void>(signal(SIGQUIT, SIG_DFL));
  execvp(command[0], command);
  err(99, "%s", command[0]);
}

}  // namespace

int main(int count, char** arguments) {
  if (count < 4) return 2;
  const bool own_cgroups = std::strcmp(arguments[1], "own") == 0;
  must(unshare(CLONE_NEWPID | CLONE_NEWNS | (own_cgroups ? CLONE_NEWCGROUP : 0)), "unshare");
  const pid_t init = fork();
  must(init, "fork");
  if (init == 0) become(own_cgroups, arguments[2], &arguments[3]);
  int status = 0;
  must(waitpid(init, &status, 0), "waitpid");
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
