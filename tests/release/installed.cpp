// Each way to get podinit ends in one that does the main job, away from the checkout.
#include "e2e/engines.h"
#include "e2e/manual.h"
#include "process/scene.h"
#include "release/dist.h"

using namespace support;
using namespace release;

namespace {

void check_main_job(const std::string& podinit) {
  CHECK(run_as_init(podinit + " --version").output == version_line());
  Container loop(podinit + " -- " + sh("echo ready; while true; do exec sleep 100; done"));
  loop.await("ready");
  CHECK(loop.stop() == 143);
  Container wrapped(podinit + " -- " + sh("actor app app 50; echo done"));
  wrapped.await("ready");
  CHECK(wrapped.stop() == 143);
  check_only_saved(wrapped, "app");
}

// Loads one of the release's images into one of the engines, under the name "released".
std::string engine_with_image(const std::string& variant = "") {
  const std::string archive = dist("podinit-VERSION" + variant + ".oci.tar");  // before the labs are taken
  std::string engine = e2e::each_engine();
  const std::string suffix = engine == "docker" ? "-$(dpkg --print-architecture)" : "";
  must(engine + " load -i " + archive + " && " + engine + " tag podinit:" + version() + variant + suffix + " released");
  return engine;
}

}  // namespace

TEST_SUITE_BEGIN("installed");

TEST_CASE("the .deb installs podinit with its manual and completion, and needs no other package") {
  must("mkdir -p root/var/lib/dpkg");
  const std::string dpkg = "dpkg --root=$PWD/root --log=/dev/null --path-include='*' ";
  must(dpkg + "-i " + dist("podinit_VERSION_$(dpkg --print-architecture).deb"));
  CHECK(must(dpkg + "--verify podinit").empty());
  check_main_job("root/usr/bin/podinit");
  CHECK(must("zcat root/usr/share/man/man1/podinit.1.gz") == read_file(repository() + "/man/podinit.1"));
  CHECK_HAS(read_file("root/usr/share/bash-completion/completions/podinit"), "complete -F");
  for (const char* part : {"Rich Felker", "Eric Haszlakiewicz", "Andrew G. Morgan", "common-licenses/LGPL-2.1"}) {
    CHECK_HAS(read_file("root/usr/share/doc/podinit/copyright"), part);
  }
  must(dpkg + "--purge podinit");
  CHECK(run("test -e root/usr").status == 1);
}

TEST_CASE("the README's commands install the package, the plugin and the image, and its first example runs") {
  const std::string clone = released_clone();  // before the labs are taken
  e2e::docker();
  const std::string example = e2e::shown_line("README.md", "podinit --timeout");
  write_file("install", e2e::shown_block("README.md", "scripts/package"));
  // What is installed goes into overlays that end with this namespace, and the clone is then hidden.
  write_file("visit", R"(set -e
    sudo() { "$@"; }
    mount -t tmpfs none /mnt
    for folder in /usr /var/lib/dpkg /var/log /var/cache; do
      mkdir -p /mnt$folder/upper /mnt$folder/work
      mount -t overlay -o lowerdir=$folder,upperdir=/mnt$folder/upper,workdir=/mnt$folder/work none $folder
    done
    (cd )" + clone + "; . \"$OLDPWD/install\")\nmount -t tmpfs none " +
                          clone + R"(
    export PATH=/usr/local/bin:/usr/bin:/bin
    kubectl-podinit --version >plugin
    PATH=/usr/bin unshare --pid --fork --mount-proc )" +
                          example + " >shown 2>&1 || echo $? >status\n");
  must_slowly("unshare --mount bash visit");
  CHECK(read_file("plugin") == "kubectl-" + version_line());
  CHECK(read_file("status") == "124\n");
  e2e::check_as_shown("README.md", example, read_file("shown"));
  CHECK(must("docker run --rm podinit:" + version() + " --version") == version_line());
}

TEST_CASE("the README's demo loses the work with no podinit, and saves it with podinit") {
  must_slowly(released_clone() + "/scripts/demo >demo");
  CHECK_ORDER(read_file("demo"), "work LOST", "work saved");
}

TEST_CASE("the tarball builds and installs with plain meson, and knows its commit") {
  must_slowly("tar -xf " + dist("podinit-VERSION.tar.gz") +
              "; meson setup build podinit-* -Dtests=disabled -Dplugin=disabled -Dbuildtype=plain --prefix=$PWD/usr"
              "; meson install -C build; rm -rf build podinit-*");
  check_main_job("usr/bin/podinit");
  CHECK(run("ls usr/share/man/man1/podinit.1 usr/share/bash-completion/completions/podinit").status == 0);
}

TEST_CASE("a git clone builds a podinit that runs anywhere") {
  must("cp " + released_clone() + "/build/podinit .");
  check_main_job("./podinit");
}

TEST_CASE("COPY --from takes podinit out of the release's image") {
  const std::string engine = engine_with_image();
  must("mkdir context && cp $TEST_TOOLS/actor context/");
  write_file("context/Dockerfile", R"(FROM busybox:1.35
COPY --from=released /podinit /podinit
COPY actor /
ENTRYPOINT ["/podinit", "--"]
CMD ["sh", "-c", "/actor app app; echo done"]
)");
  must(engine + " build -t switched context");
  const e2e::Box box(engine, "switched");
  box.await_log("ready");
  CHECK(box.stop() == 143);
  CHECK_HAS(box.logs(), "app saved");
}

TEST_CASE("the release's image installs podinit into a volume, with no privilege") {
  const std::string engine = engine_with_image();
  must("mkdir -m 777 tools");
  must(engine + " run --rm --user 4321 --cap-drop all --read-only -v $PWD/tools:/tools released --install /tools");
  CHECK(run("cmp tools/podinit " + native_binary()).status == 0);
  check_main_job("tools/podinit");
}

TEST_CASE("the debug image has a shell and TLS, and installs both into a volume") {
  const std::string start = engine_with_image("-debug") + " run --rm --user 4321 --cap-drop all --read-only ";
  CHECK_HAS(must(start + "released -- /podinit-shell sh -c 'id -u | sed s/^/uid=/'"), "uid=4321\n");
  CHECK_HAS(run(start + "released --probe https+insecure://127.0.0.1/").output, "connection refused");
  must("mkdir -m 777 tools && " + start + "-v $PWD/tools:/tools released --install /tools");
  CHECK(run("cmp tools/podinit " + dist("podinit-tls-$(uname -m)")).status == 0);
  CHECK(run("cmp tools/podinit-shell " + dist("podinit-shell-$(uname -m)")).status == 0);
}

TEST_CASE("the release's image pauses when it is given no arguments") {
  const e2e::Box box(engine_with_image(), "-e PODINIT_CONTROL=1 released");
  eventually("it is paused", [&] { return has(run(box.command("exec", "/podinit ctl status")).output, "paused"); });
  CHECK(box.stop() == 0);
}
