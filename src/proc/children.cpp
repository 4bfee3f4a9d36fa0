#include "proc/children.h"

#include <sys/wait.h>

#include "base/status.h"
#include "os/sys.h"

namespace podinit {
namespace {

using Kind = ChildChange::Kind;

ChildChange killed(Pid pid, int signal) { return {Kind::ended, pid, status::of_signal(signal), signal}; }

// The second way to the same facts, for a sandbox that refuses the first.
ChildChange next_by_waitid() {
  siginfo_t info{};
  const Result<> waited = SYS(waitid, P_ALL, 0, &info, WEXITED | WNOHANG);
  if (!waited || info.si_pid == 0) return {waited.code() == ECHILD ? Kind::no_children : Kind::none_now};
  if (info.si_code == CLD_EXITED) return {Kind::ended, info.si_pid, info.si_status};
  return killed(info.si_pid, info.si_status);
}

bool has_child(idtype_t kind, Pid id) {
  siginfo_t info{};
  return SYS(waitid, kind, static_cast<id_t>(id), &info, WEXITED | WNOHANG | WNOWAIT).code() != ECHILD;
}

}  // namespace

ChildChange next_child_change() {
  int status = 0;
  const Result<> pid = SYS(waitpid, -1, &status, WNOHANG | WUNTRACED);
  if (!pid) return pid.code() == ECHILD ? ChildChange{Kind::no_children} : next_by_waitid();
  if (*pid == 0) return {};
  if (WIFSTOPPED(status)) return {Kind::suspended, *pid, 0, WSTOPSIG(status)};
  if (WIFSIGNALED(status)) return killed(*pid, WTERMSIG(status));
  return {Kind::ended, *pid, WEXITSTATUS(status)};
}

Presence find_presence(Identity self, Pid command_group, bool command_runs) {
  if (command_runs) return {command_group, command_group, true, true};
  Presence presence;
  presence.children = has_child(P_ALL, 0);
  // Once the command is reaped, a process with its pid shows that the group's id has passed to someone else.
  // Outside PID 1, only a child in the group shows that it has not.
  const bool has_members =
      presence.children && command_group != 0 && !SYS(getpgid, command_group) &&
      (self.is_init() ? SYS(kill, -command_group, 0).code() != ESRCH : has_child(P_PGID, command_group));
  presence.group = has_members ? command_group : 0;
  // A process from `docker exec` is nobody's child. Only PID 1 may address everyone.
  presence.anyone = presence.children || (self.is_init() && SYS(kill, everyone, 0).code() != ESRCH);
  return presence;
}

}  // namespace podinit
