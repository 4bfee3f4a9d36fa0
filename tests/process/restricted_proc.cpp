// A /proc that is mounted with hidepid or subset=pid, under a podinit that has left root.
#include "process/hold.h"

using namespace support;

namespace {

const std::string as_user = "--user 65534:65534 ";

std::string proc_with(const std::string& options) { return "mount -t proc -o " + options + " proc /proc || exit 99"; }

Container start_under(const std::string& options, const std::string& arguments, const std::string& first_words) {
  Container container("podinit " + as_user + arguments, {}, proc_with(options));
  container.await(first_words);
  return container;
}

}  // namespace

TEST_SUITE_BEGIN("restricted proc");

TEST_CASE("under a restricted /proc a wrapped app saves, and a master stops its own worker") {
  SKIP_UNLESS(is_real_root(), needs_root);
  for (const std::string options : {"hidepid=1", "hidepid=2", "subset=pid", "hidepid=2,subset=pid"}) {
    CAPTURE(options);
    Container wrapped = start_under(options, no_timers + sh("actor once app; true"), "ready");
    CHECK(wrapped.stop() == 143);
    check_saved(wrapped, "app");
    const std::string master =
        "trap 'sleep 0.2; kill -0 $! && echo spared; kill $!; exit 0' TERM; sleep 999 & "
        "until grep -q sleep /proc/$!/comm; do :; done; echo ready; wait";
    Container pool = start_under(options, no_timers + sh(master), "ready");
    CHECK(pool.stop() == 0);
    CHECK_HAS(pool.output(), "spared");
  }
}

TEST_CASE("an exec session that hidepid hides from podinit still gets to save") {
  SKIP_UNLESS(is_real_root(), needs_root);
  for (const std::string options : {"hidepid=1", "hidepid=2"}) {
    for (const std::string command : {"actor app app 0", "--pause"}) {
      CAPTURE(options);
      CAPTURE(command);
      Container container("podinit " + as_user + no_timers + command, {}, proc_with(options));
      container.await_idle();
      if (command != "--pause") container.await("ready");
      Child session = container.enter("exec actor once session");
      session.await("ready");
      CHECK(container.stop() == 0);
      session.finish();
      check_only_saved(session, "session");
    }
  }
}

// The kernel hides a program that its user may run but not read, as it does a set-uid one.
TEST_CASE("work that hidepid hides from podinit still gets to save") {
  SKIP_UNLESS(is_real_root(), needs_root);
  must("chmod 755 . && install -m 711 \"$(command -v actor)\" hidden");
  for (const std::string& command : {std::string("./hidden once app"), sh("./hidden once app; true")}) {
    CAPTURE(command);
    Container container = start_under("hidepid=2", no_timers + command, "ready");
    container.stop();
    check_saved(container, "app");
  }
}

TEST_CASE("ctl works with subset=pid, and with a hidepid that exempts podinit's group") {
  SKIP_UNLESS(is_real_root(), needs_root);
  for (const std::string options : {"subset=pid", "hidepid=2,gid=65534"}) {
    CAPTURE(options);
    Container container = start_under(options, "--hold failure false", held);
    // Once another group is exempt, root sees the others by CAP_SYS_PTRACE, or else as a member.
    const std::string root = "setpriv --groups 65534 ";
    CHECK(container.exec(root + "podinit ctl shell -- id -u").output == "65534\n");
    CHECK(container.exec(as_nobody + std::string("podinit ctl exit 7")).status == 0);
    CHECK(container.finish() == 7);
  }
}

TEST_CASE("where hidepid hides podinit and ctl from each other, ctl says so and nothing is done") {
  SKIP_UNLESS(is_real_root(), needs_root);
  Container container = start_under("hidepid=2", "--hold failure false", held);
  for (const std::string user : {"", as_nobody}) {
    CAPTURE(user);
    const Outcome outcome = container.exec(user + "podinit ctl exit 7");
    CHECK(outcome.status == 125);
    CHECK_HAS(outcome.output, "hidepid");
  }
  CHECK(container.stop() == 1);
}

TEST_CASE("hidepid is no bar to ctl where podinit stays root") {
  SKIP_UNLESS(is_real_root(), needs_root);
  Container container = start_failed();
  REQUIRE(container.exec(proc_with("hidepid=2,subset=pid")).status == 0);
  CHECK(ctl(container, "exit 7").status == 0);
  CHECK(container.finish() == 7);
}
