#include "e2e/engines.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <utility>

#include "support/container.h"

namespace e2e {
namespace {

using namespace support;
namespace fs = std::filesystem;

// With no time limit, since a first start downloads programs, and with no assertion, for destructors.
bool succeeds(const std::string& command) {
  return std::system(command.c_str()) == 0;  // NOLINT(cert-env33-c): running a shell command is the purpose
}

// The labs' folders are the same for every run on a machine.
void await_other_runs() {
  static const int lock = open("/run/lock/podinit-e2e.lock", O_CREAT | O_RDONLY | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (flock(lock, LOCK_EX | LOCK_NB) == 0) return;
  std::cout << "waiting for another run of these tests to end" << std::endl;
  REQUIRE(flock(lock, LOCK_EX) == 0);
}

class Lab {
 public:
  explicit Lab(const std::string& name) : script_(lab(name)) {}
  Lab(const Lab&) = delete;
  Lab& operator=(const Lab&) = delete;
  ~Lab() {
    if (tried_ && !succeeds(script_ + " down")) std::cerr << script_ << " did not go down\n";
  }

  void need(const std::string& client, const std::string& podinit_option, const std::function<void()>& stock) {
    REQUIRE_MESSAGE(is_real_root(), "the engines need root");
    if (!tried_) {
      await_other_runs();
      tried_ = true;
      // A run that was killed leaves its lab up.
      REQUIRE(succeeds(script_ + " down && " + script_ + " up " + podinit_option + " " + podinit_path()));
      write_file(fs::path(podinit_path()).replace_filename(client),
                 "#!/bin/sh\nexec " + script_ + " " + client + " \"$@\"\n", 0755);
      stock();
      ready_ = true;
    }
    REQUIRE_MESSAGE(ready_, script_, " did not come up; see the first test that needed it");
  }

 private:
  std::string script_;
  bool tried_ = false;
  bool ready_ = false;
};

void stock_images(const std::string& engine) {
  must(R"(set -e; mkdir -p base/bin base/etc base/root base/home; mkdir -m 1777 base/tmp; cd base
          cp /bin/busybox bin/
          for applet in $(bin/busybox --list); do [ -e bin/$applet ] || ln -s busybox bin/$applet; done
          printf 'root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/home:/bin/false\n' >etc/passwd
          printf 'root:x:0:\nnobody:x:65534:\n' >etc/group)");
  const std::string import = " | " + engine + " import -c 'ENV PATH=/bin' ";
  must("tar -C base -c ." + import + "-c 'CMD [\"sh\"]' - busybox:1.35");
  must("tar -C $TEST_TOOLS -c podinit" + import + "-c 'ENTRYPOINT [\"/podinit\"]' - podinit:0.1.0");
  must("tar -C $TEST_TOOLS -c podinit actor" + import + "- bare:1");
  fs::remove_all("base");
  build_example(engine, "Containerfile", "example-app:1");
}

}  // namespace

std::string docker() {
  static Lab engine("docker-lab");
  engine.need("docker", "--init-path", [] { stock_images("docker"); });
  return "docker";
}

std::string podman() {
  static Lab engine("podman-lab");
  engine.need("podman", "--pause", [] { stock_images("podman"); });
  return "podman";
}

void need_cluster() {
  static Lab cluster("kube-lab");
  cluster.need("kubectl", "--pause", [] { load_into_cluster("busybox:1.35 example-app:1 podinit:0.1.0 bare:1"); });
}

std::string each_engine() {
  std::string engine;
  SUBCASE("docker") { engine = docker(); }
  SUBCASE("podman") { engine = podman(); }
  return engine;
}

std::string example(const std::string& name) { return shell_quote(std::getenv("TEST_SOURCE") + ("/examples/" + name)); }

std::string lab(const std::string& name) {
  return shell_quote(std::getenv("TEST_SOURCE") + ("/tests/e2e/labs/" + name));
}

std::string podinit_path() { return std::getenv("TEST_TOOLS") + std::string("/podinit"); }

void build_example(const std::string& engine, const std::string& containerfile, const std::string& tag) {
  must("mkdir -p checkout/build && cd checkout && cp -r " + example("") + " . && cp " + podinit_path() + " build/ && " +
       engine + " build -t " + tag + " -f examples/" + containerfile + " .");
  fs::remove_all("checkout");
}

void load_into_cluster(const std::string& tags) {
  must(docker() + " save -o images.tar " + tags + " && " + lab("kube-lab") + " load images.tar && rm images.tar");
}

Box::Box(std::string engine, const std::string& run_arguments) : engine_(std::move(engine)) {
  static int made = 0;
  name_ = "box" + std::to_string(++made);
  must(engine_ + " run -d --name " + name_ + " " + run_arguments);
}

Box::~Box() { succeeds(command(engine_ == "podman" ? "rm -f -t 0" : "rm -f", ">/dev/null")); }

std::string Box::command(const std::string& verb, const std::string& rest) const {
  return engine_ + " " + verb + " " + name_ + " " + rest;
}

std::string Box::logs() const { return must(command("logs")); }

void Box::await_log(const std::string& text) const {
  std::string seen;
  INFO("the log: ", seen);
  eventually("the log says " + text, [&] { return has(seen = logs(), text); });
}

int Box::stop() const {
  must(command("stop -t " + std::to_string(2 * patience_seconds)));
  return wait();
}

int Box::wait() const { return std::stoi(must(command("wait"))); }

}  // namespace e2e
