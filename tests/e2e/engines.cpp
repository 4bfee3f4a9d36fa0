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
  make_busybox_root();
  import_root(engine, "busybox:1.35");
  build_example(engine, "Containerfile", "example-app:1");
}

void stock_cluster() {
  docker();
  must("mkdir root && cp $TEST_TOOLS/podinit root/");
  import_root("docker", "podinit:0.2.0", R"(ENTRYPOINT ["/podinit"])");
  must("mkdir root && cp $TEST_TOOLS/podinit root/ && cp $TEST_TOOLS/actor root/app");
  import_root("docker", "static-app:1", R"(CMD ["/app"])");
  load_into_cluster("busybox:1.35 example-app:1 podinit:0.2.0 static-app:1");
}

}  // namespace

bool succeeds(const std::string& command) {
  return std::system(command.c_str()) == 0;  // NOLINT(cert-env33-c): running a shell command is the purpose
}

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
  cluster.need("kubectl", "--pause", [] { stock_cluster(); });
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

void make_checkout() {
  must("mkdir -p checkout/build && cp -r " + example("") + " checkout/ && cp $TEST_TOOLS/podinit checkout/build/");
}

void build_example(const std::string& engine, const std::string& containerfile, const std::string& tag) {
  make_checkout();
  must("cd checkout && " + engine + " build -t " + tag + " -f examples/" + containerfile + " .");
  fs::remove_all("checkout");
}

void make_busybox_root() {
  must(R"(set -e; mkdir -p root/bin root/etc root/root root/home; mkdir -m 1777 root/tmp; cd root
          cp /bin/busybox bin/
          for applet in $(bin/busybox --list); do [ -e bin/$applet ] || ln -s busybox bin/$applet; done)");
  write_file("root/etc/passwd", "root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/home:/bin/false\n");
  write_file("root/etc/group", "root:x:0:\nnobody:x:65534:\n");
}

void import_root(const std::string& engine, const std::string& tag, const std::string& instruction) {
  must("tar -C root -c . | " + engine + " import -c 'ENV PATH=/bin' -c " + shell_quote(instruction) + " - " + tag);
  fs::remove_all("root");
}

void add_to_root(const std::string& program) {
  must("install -D -t root/bin " + program + " && cp -L --parents $(ldd " + program + " | grep -o '/[^ ]*') root/");
}

void load_into_cluster(const std::string& tags) {
  must("docker save -o images.tar " + tags + " && " + lab("kube-lab") + " load images.tar && rm images.tar");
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
