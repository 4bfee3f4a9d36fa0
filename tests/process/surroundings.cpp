// podinit where it is not PID 1, or lacks what a container usually has.
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "process/scene.h"

using namespace support;

namespace {

std::string app_and_daemon() { return sh("setsid -f actor app daemon 50; actor app app 50; echo done"); }

void check_both_saved(Container& container) {
  for (const std::string name : {"app", "daemon"}) {
    CHECK_HAS(container.output(), name + " saved");
    CHECK(container.count(got(name, SIGTERM)) == 1);
  }
  CHECK_LACKS(container.output(), "podinit");
}

// Makes stderr a pipe or a socket that is full, and whose other end stays open and unread.
void fill_stderr(bool socket) {
  std::array<int, 2> ends{};
  if ((socket ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) : pipe(ends.data())) != 0) _exit(99);
  fcntl(ends[1], F_SETFL, O_NONBLOCK);
  while (write(ends[1], "x", 1) == 1) continue;
  fcntl(ends[1], F_SETFL, 0);
  dup2(ends[1], STDERR_FILENO);
}

void break_stderr() {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) _exit(99);
  close(ends[0]);
  dup2(ends[1], STDERR_FILENO);
}

}  // namespace

TEST_SUITE_BEGIN("surroundings");

TEST_CASE("when it is not PID 1, podinit adopts its orphans") {
  const Container container(sh("podinit sh -c 'setsid -f actor listen daemon; exec sleep 100'; exit"));
  await_process(container, "sleep 100");
  CHECK(status_field(await_process(container, "actor"), "PPid") == std::to_string(await_process(container, "podinit")));
}

TEST_CASE("when it is not PID 1, podinit signals and kills its own descendants only") {
  std::string first;
  SUBCASE("with /proc") {}
  SUBCASE("without /proc") { first = "mount -t tmpfs none /proc"; }
  const std::string inner = "podinit --grace 300ms " + sh("setsid -f actor listen daemon; exec actor listen main");
  Container container(sh("actor listen unrelated & " + inner + "; echo status $?; exec actor listen parent"), {},
                      first);
  container.await("ready", 3);
  kill(await_process(container, "podinit"), SIGTERM);
  container.await("parent ready");
  CHECK_HAS(container.output(), "status 137");
  settle(container, "listen", "unrelated");
  CHECK(container.count("unrelated got") == 1);
  if (first.empty()) await_gone(container, "actor listen daemon");
}

TEST_CASE("a descendant in podinit's own group is signalled without the rest of that group") {
  Container container(sh("actor listen unrelated & podinit " + sh("actor joiner app & read line; exit 3") +
                         "; echo status $?; exec actor listen parent"));
  container.await("ready", 2);
  container.type("\n");
  container.await("parent ready");
  CHECK_ORDER(container.output(), "app saved", "status 3");
  settle(container, "listen", "unrelated");
  CHECK(container.count("unrelated got") == 1);
}

TEST_CASE("podinit under podinit signals everyone once") {
  Container container = start("-- podinit -- " + app_and_daemon(), 2);
  CHECK(container.stop() == 143);
  check_both_saved(container);
}

TEST_CASE("podinit under podinit applies a variable once") {
  Container container("env PODINIT_REWRITE=HUP:USR1,USR1:USR2 podinit podinit actor listen app");
  container.await("ready");
  container.send(SIGHUP);
  container.await("got");
  CHECK(container.output() == "app ready\napp got 10.\n");
}

TEST_CASE("with no /proc or a foreign one, podinit forwards and waits for its descendants") {
  Setup setup;
  std::string first;
  SUBCASE("none") { first = "mount -t tmpfs none /proc"; }
  SUBCASE("foreign") { setup.mount_proc = false; }
  Container container("podinit " + app_and_daemon(), setup, first);
  container.await("ready", 2);
  CHECK(container.stop() == 143);
  check_both_saved(container);

  Container stubborn("podinit --drain 100ms " + sh("setsid -f actor listen daemon; read line; exit 3"), setup, first);
  stubborn.await("ready");
  stubborn.type("\n");
  CHECK(stubborn.finish() == 3);
  CHECK_HAS(stubborn.output(), "killing");
}

TEST_CASE("with no /proc, a group that is saving is not killed after --drain") {
  Container container("podinit --drain 10ms " + sh("actor app app; echo done"), {}, "mount -t tmpfs none /proc");
  container.await("ready");
  CHECK(container.stop() == 143);
  check_only_saved(container, "app");
}

TEST_CASE("with no /proc, auto still reaches an app behind a shell") {
  Container container("podinit --signal-to auto " + sh("actor app app 50; echo done"), {}, "mount -t tmpfs none /proc");
  container.await("ready");
  CHECK(container.stop() == 143);
  CHECK_HAS(container.output(), "app saved");
}

TEST_CASE("podinit needs no passwd entry, capability or writable disk") {
  SKIP_UNLESS(is_real_root(), needs_root);
  Container container(
      "setpriv --reuid 54321 --regid 0 --clear-groups --bounding-set -all --no-new-privs podinit " + app_and_daemon(),
      {}, "mount -o remount,bind,ro /");
  container.await("ready", 2);
  CHECK(container.stop() == 143);
  check_both_saved(container);
}

TEST_CASE("podinit runs in a root that holds only itself and the command") {
  SKIP_UNLESS(!has(read_file(std::getenv("TEST_BINARY")), "/ld-linux"), "it needs the static binary");
  Container container("chroot $TEST_TOOLS /podinit /actor app app 0");
  container.await("ready");
  CHECK(container.stop() == 0);
  CHECK_HAS(container.output(), "app saved");
}

TEST_CASE("a stderr that takes nothing neither ends nor stalls podinit, and the command sees no sign of it") {
  Setup setup;
  std::string redirection;
  SUBCASE("closed") { redirection = " 2>&-"; }
  SUBCASE("a full disk") { redirection = " 2>/dev/full"; }
  SUBCASE("a full pipe") {
    setup.before_exec = [] { fill_stderr(false); };
  }
  SUBCASE("a full socket") {
    setup.before_exec = [] { fill_stderr(true); };
  }
  SUBCASE("a pipe with no reader") { setup.before_exec = break_stderr; }
  Container container = start("-vv --grace 300ms actor listen app" + redirection, 1, setup);
  for (int sent = 1; sent <= 20; ++sent) {
    container.send(SIGHUP);
    container.await(got("app", SIGHUP), sent);
  }
  const std::string flags = read_file("/proc/" + std::to_string(await_process(container, "actor")) + "/fdinfo/2");
  if (has(flags, "flags:")) CHECK((std::stoi(flags.substr(flags.find("flags:") + 6), nullptr, 8) & O_NONBLOCK) == 0);
  CHECK(container.stop() == 128 + SIGKILL);
  CHECK_LACKS(container.output(), got("app", SIGPIPE));
}

TEST_CASE("a SIGXFSZ from podinit's own log is not forwarded") {
  Container container("podinit -vv actor app app 50 2>log", {}, "ulimit -f 0");
  container.await("ready");
  CHECK(container.stop() == 0);
  CHECK_LACKS(container.output(), got("app", SIGXFSZ));
}

TEST_CASE("podinit works with stdin, stdout and stderr all closed") {
  CHECK(run_as_init("podinit -v sh -c 'sleep 100 & exit 7' <&- >&- 2>&-").status == 7);
  CHECK(run_as_init("podinit no-such-program <&- >&- 2>&-").status == 127);
  CHECK(run_as_init("podinit --grace soon true <&- >&- 2>&-").status == 125);
}
