#include "os/children.h"

#include <sys/wait.h>

#include "base/status.h"
#include "os/sys.h"

namespace podinit {
namespace {

using Kind = ChildChange::Kind;

ChildChange killed(int pid, int signal) { return {Kind::ended, pid, status::of_signal(signal), signal}; }

// The second way to the same facts, for a sandbox that refuses the first.
ChildChange next_by_waitid() {
  siginfo_t info{};
  const Result<> waited = SYS(waitid, P_ALL, 0, &info, WEXITED | WNOHANG);
  if (!waited || info.si_pid == 0) return {waited.code() == ECHILD ? Kind::no_children : Kind::none_now};
  if (info.si_code == CLD_EXITED) return {Kind::ended, info.si_pid, info.si_status};
  return killed(info.si_pid, info.si_status);
}

}  // namespace

ChildChange next_child_change() {
  int status = 0;
  const Result<> waited = SYS(waitpid, -1, &status, WNOHANG | WUNTRACED);
  const int* const pid = waited.get();
  if (pid == nullptr) return waited.code() == ECHILD ? ChildChange{Kind::no_children} : next_by_waitid();
  if (*pid == 0) return {};
  if (WIFSTOPPED(status)) return {Kind::suspended, *pid, 0, WSTOPSIG(status)};
  if (WIFSIGNALED(status)) return killed(*pid, WTERMSIG(status));
  return {Kind::ended, *pid, WEXITSTATUS(status)};
}

bool has_child(int group) {
  siginfo_t info{};
  return SYS(waitid, group != 0 ? P_PGID : P_ALL, static_cast<id_t>(group), &info, WEXITED | WNOHANG | WNOWAIT)
             .code() != ECHILD;
}

}  // namespace podinit
