// What a hold says, and what it does for someone who came unprepared.
#include "process/hold.h"

using namespace support;

TEST_SUITE_BEGIN("holding");

TEST_CASE("the announcement names the pod, its namespace and the path that podinit was started by") {
  const std::string account = "/var/run/secrets/kubernetes.io/serviceaccount";
  write_file("claims", R"({"kubernetes.io":{"namespace":"shop","pod":{"name":"orders-7d9f","uid":"?>?"}}})");
  Container container(
      "$PWD/tools/podinit --hold failure false", {},
      "mkdir -p tools/..2026_01 pods/uid/containers/setup && cp $TEST_TOOLS/podinit tools/..2026_01/ && "
      "ln -s ..2026_01/podinit tools/ && touch log pods/uid/containers/setup/1 && "
      "mount --bind pods/uid/containers/setup/1 log && mount -t tmpfs none /var/run && mkdir -p " +
          account + " && printf shop >" + account + "/namespace && echo e30.$(basenc -w0 --base64url claims).x >" +
          account + "/token");
  container.await("exit CODE");
  CHECK_HAS(container.output(), "kubectl exec -it orders-7d9f -n shop -c setup -- /");
  CHECK_LACKS(container.output(), "..2026_01");
  CHECK_LACKS(container.output(), "docker");
}

TEST_CASE("a request that ends a hold names the liveness probe, and a verb does not") {
  Container stopped = start_failed();
  CHECK(stopped.stop() == 3);
  CHECK_ORDER(stopped.output(), "liveness probe", "ctl live");
  Container left = start_failed();
  ctl(left, "continue");
  CHECK(left.finish() == 3);
  CHECK_LACKS(left.output(), "liveness");
}

TEST_CASE("a # in the hold file begins a comment") {
  for (const char* words : {"# failure\n", "#failure", "  # before, failure\r\n", "# a\n\n# exit"}) {
    write_file("words", words);
    const Outcome outcome = run_as_init("podinit --hold-file words false");
    CHECK(outcome.status == 1);
    CHECK(outcome.output == "");
  }
  write_file("words", "# before\nfailure # not exit, though\n");
  Container container = start_held("--hold-file words false");
  CHECK_HAS(container.output(), "failed with status 1");
  CHECK_LACKS(container.output(), "ignoring");
}

TEST_CASE("twenty shells at once with an environment of 1 MB are all served") {
  const Container container = start_held("--hold failure false", {},
                                         "for n in 0 1 2 3 4 5 6 7 8 9; do export BIG$n=$(printf %0100000d 0); done");
  const Outcome outcome =
      container.exec("for n in $(seq 20); do podinit ctl shell -c 'echo served ${#BIG9}' & done; wait");
  CHECK_MESSAGE(occurrences(outcome.output, "served 100000\n") == 20, outcome.output);
}

TEST_CASE("podinit-shell serves an image that has no shell, with podinit on its PATH") {
  SKIP_UNLESS(run("test -x $(dirname $TEST_BINARY)/podinit-shell").status == 0,
              "only scripts/build makes podinit-shell");
  must(
      "mkdir -p root/tools root/proc root/dev && cp $TEST_TOOLS/podinit $(dirname $TEST_BINARY)/podinit-shell "
      "root/tools/");
  Container container("chroot root /tools/podinit --hold failure /missing", {}, "mount -t proc proc root/proc");
  container.await("exit CODE");
  const Outcome outcome =
      container.exec("chroot root /tools/podinit ctl shell -c 'ls /tools; podinit ctl live; exit 7'");
  CHECK(outcome.status == 7);
  CHECK(outcome.output == "podinit\npodinit-shell\nheld\n");
  CHECK(container.exec("chroot root /tools/podinit ctl shell -- echo applet").output == "applet\n");
}

TEST_CASE("--install copies podinit-shell along") {
  must("mkdir from to && cp $TEST_TOOLS/podinit from/ && install /bin/true from/podinit-shell");
  CHECK(run_as_init("from/podinit --install to").status == 0);
  CHECK(run("cmp /bin/true to/podinit-shell && cmp from/podinit to/podinit").status == 0);
}
