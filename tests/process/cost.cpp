// What podinit does not do, as strace shows it. The times are the benchmark's business.
#include "process/outcomes.h"

using namespace support;

namespace {

// With -D, podinit stays PID 1. The trace is whole only up to its last call, since strace dies with it.
constexpr const char* traced = "strace -D -o trace ";

}  // namespace

TEST_SUITE_BEGIN("cost");

TEST_CASE("a plain run as PID 1 opens nothing in /proc") {
  Container container(traced + std::string("podinit actor listen app"));
  container.await("ready");
  eventually("podinit sleeps", [] { return has(read_file("trace"), "rt_sigtimedwait(~[]"); });
  // From main's first call: before it, a static glibc looks for its own path.
  const std::string trace = must("sed -n '/^rt_sigprocmask(SIG_SETMASK, ~/,$p' trace");
  CHECK_HAS(trace, "vfork");
  CHECK_LACKS(trace, "\"/proc");
}

TEST_CASE("a child that a second thread started in another group is stopped before a detached daemon") {
  write_file("parent.py",
             "import subprocess, threading\n"
             "threading.Thread(target=lambda: subprocess.run(['actor', 'app', 'child', '600'], "
             "start_new_session=True)).start()\n");
  Container container = start(no_timers + sh("setsid -f actor app daemon; exec python3 parent.py"), 2);
  CHECK(container.stop() == 143);
  CHECK_ORDER(container.output(), "child saved", got("daemon", SIGTERM));
}
