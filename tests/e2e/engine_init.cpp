// podinit as the engine's own init or pause process, in images that know nothing of it.
#include "e2e/pod.h"

using namespace support;
using namespace e2e;

namespace {

std::string wrapped_app() { return "-v " + example("app") + ":/app:ro busybox:1.35 sh -c '/app; echo done'"; }

void check_that_a_stop_saves(const Box& box) {
  box.await_log("app: ready");
  CHECK(box.stop() == 143);
  CHECK(occurrences(box.logs(), "app: saving") == 1);
  CHECK_HAS(box.logs(), "app: saved");
  CHECK_LACKS(box.logs(), "podinit:");
}

// Shows which program PID 1 is, then ends only if PID 1 reaps an orphan.
const std::string examine_pid_1 =
    "/proc/1/exe --version; orphan=$(sh -c 'sleep 100 >/dev/null & echo $!'); grep PPid /proc/$orphan/status; "
    "kill $orphan; while [ -e /proc/$orphan ]; do sleep 0.1; done";

void check_that_podinit_reaped(const std::string& output) {
  CHECK_HAS(output, must("podinit --version"));
  CHECK_HAS(output, "PPid:\t1\n");
}

}  // namespace

TEST_CASE("as dockerd's --init-path, podinit lets an app behind a wrapper save") {
  check_that_a_stop_saves(Box(docker(), "--init " + wrapped_app()));
}

TEST_CASE("mounted over /sbin/docker-init, podinit keeps the image's ENTRYPOINT with no daemon setting") {
  docker();
  make_busybox_root();
  import_root("docker", "entrypoint:1",
              R"(ENTRYPOINT ["sh", "-c", "echo $0 $1; cat /sbin/docker-init | md5sum", "kept"])");
  // The lab's own init is podinit too, so this copy is made to differ.
  must("mkdir build && cp $TEST_TOOLS/podinit build/ && echo mounted >>build/podinit");
  const std::string mounted = R"(--init -v "$PWD/build/podinit:/sbin/docker-init:ro" )";
  CHECK(must("docker run --rm " + mounted + "entrypoint:1 word") == "kept word\n" + must("md5sum <build/podinit"));
  check_that_a_stop_saves(Box("docker", mounted + wrapped_app()));
}

TEST_CASE("under docker run --init, options come from the environment and ctl answers") {
  const Box box(docker(), "--init -e PODINIT_HOLD=failure busybox:1.35 sh -c 'env; exit 3'");
  box.await_log("docker-init ctl shell");
  CHECK_LACKS(box.logs(), "PODINIT_HOLD");
  must(box.command("exec", "/sbin/docker-init ctl exit 6"));
  CHECK(box.wait() == 6);
}

TEST_CASE("dockerd parses podinit's version line, and logs no warning about its init") {
  must(docker() + " run --rm --init busybox:1.35 true");
  CHECK_HAS(must("docker version"), must("podinit --version | cut -d' ' -f2 | tr -d '\\n'") + " (podinit)");
  CHECK_HAS(must("podinit --version"), " - git." + must("docker info -f '{{.InitCommit.ID}}'"));
  must(lab("docker-lab") + " log >dockerd.log");
  CHECK_HAS(read_file("dockerd.log"), "Daemon has completed initialization");
  CHECK(run("grep -E 'level=(warning|error)' dockerd.log | grep -E 'podinit( |\"|:)|docker-init|version'").output ==
        "");
}

TEST_CASE("under docker run --init, an image whose ENTRYPOINT is podinit too signals its app once") {
  check_that_a_stop_saves(Box(docker(), "--init example-app:1"));
}

TEST_CASE("under docker run --init and a podinit ENTRYPOINT, a variable applies once") {
  const Box box(docker(), "--init -e PODINIT_HOLD=failure example-app:1 sh -c 'exit 3'");
  box.await_log("lets a pod go on");
  must(box.command("exec", "/podinit ctl continue"));
  CHECK(box.wait() == 3);
  CHECK(occurrences(box.logs(), "held open") == 1);
}

TEST_CASE("as podman's --init-path, podinit lets an app behind a wrapper save") {
  check_that_a_stop_saves(Box(podman(), "--init --init-path " + podinit_path() + " " + wrapped_app()));
}

TEST_CASE("as a podman pod's pause process, podinit reaps orphans and exits 0 on a stop") {
  must(podman() + " pod create --name group --infra-name pause --share pid --network none");
  check_that_podinit_reaped(must("podman run --rm --pod group busybox:1.35 sh -c " + shell_quote(examine_pid_1)));
  must("podman pod stop group");
  CHECK(must("podman wait pause") == "0\n");
  must("podman pod rm group");
}

TEST_CASE("as the kubelet's pause image, podinit reaps the orphans of a shared PID namespace") {
  const Pod pod("orphans", examine_pid_1, R"({"shareProcessNamespace":true})");
  CHECK(pod.wait("orphans") == 0);
  check_that_podinit_reaped(pod.logs("orphans"));
}
