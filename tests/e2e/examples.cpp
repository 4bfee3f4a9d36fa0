// The examples that no other topic runs, each as it stands.
#include "e2e/manual.h"
#include "e2e/pod.h"

using namespace support;
using namespace e2e;

namespace {

// Debian's nginx, standing in for the public image. It sends /big slowly.
void import_nginx() {
  make_busybox_root();
  add_to_root("/usr/sbin/nginx");
  must("mkdir -p root/etc/nginx root/run root/var/lib/nginx root/var/log/nginx && truncate -s 3000000 root/tmp/big");
  write_file("root/etc/nginx/nginx.conf",
             "user nobody; error_log stderr notice; events {} http { server { root /tmp; limit_rate 1m; } }");
  import_root("docker", "nginx:1.22");
}

// An image with both an ENTRYPOINT and a CMD. The first prints its arguments, and runs them as its child.
void build_my_app() {
  must("mkdir base && cp " + example("app") + " base/");
  write_file("base/entrypoint.sh", "#!/bin/sh\necho \"entrypoint: $*\"\n\"$@\"\nexit $?\n", 0755);
  write_file("base/Dockerfile", R"(FROM busybox:1.35
COPY app entrypoint.sh /
ENTRYPOINT ["/entrypoint.sh"]
CMD ["/app", "--serve"]
)");
  must("docker build -t my-app:1 base");
}

}  // namespace

TEST_CASE("the README puts podinit into an image, and stops that with its work saved") {
  need_cluster();  // for podinit's image
  build_my_app();
  const std::string inspect = shown_line("README.md", "docker inspect");
  check_as_shown("README.md", inspect, must(inspect));
  write_file("Dockerfile", shown_block("README.md", "FROM my-app:1"));
  must("docker build -t my-app:2 - <Dockerfile");
  must(shown_line("README.md", "docker run -d --name app"));
  eventually("the app is ready", [] { return has(must("docker logs app"), "ready"); });
  const std::string stop = shown_line("README.md", "docker stop app");
  check_as_shown("README.md", stop, must(stop));
  must("docker rm app");
}

TEST_CASE("podinit installed through an emptyDir stops someone else's image") {
  const Pod pod("inject");
  pod.await_log("app", "started");
  CHECK(pod.remove("app") == 143);
}

TEST_CASE("a CI agent's running build step gets its SIGTERM and its time when the pod is deleted") {
  const Pod pod("ci-agent");
  pod.await_ready();
  Child step("exec " + pod.command("exec", "-- /app"));
  step.await("app: ready");
  CHECK(pod.remove("agent") == 0);
  step.await("app: saved");
}

TEST_CASE("the restricted pod meets that standard, and saves its work when it is deleted") {
  const Pod pod("restricted");
  must(
      "kubectl create namespace strict && kubectl label namespace strict "
      "pod-security.kubernetes.io/enforce=restricted");
  CHECK(run("kubectl apply -n strict --dry-run=server -f " + example("restricted.yaml")).status == 0);
  CHECK(run("kubectl apply -n strict --dry-run=server -f " + example("ci-agent.yaml")).status == 1);
  pod.await_log("app", "app: ready");
  Child log("exec " + pod.command("logs -f"));
  log.await("app: ready");
  CHECK(pod.remove("app") == 143);
  log.await("app: saved");
}

TEST_CASE("an image keeps its ENTRYPOINT and CMD behind podinit, and its app saves on a stop") {
  docker();
  build_my_app();
  CHECK_HAS(must("docker inspect -f '{{json .Config.Entrypoint}} {{json .Config.Cmd}}' my-app:1"),
            R"(["/entrypoint.sh"] ["/app","--serve"])");
  build_example("docker", "Containerfile.entrypoint", "wrapped");
  const Box box("docker", "wrapped");
  box.await_log("app: ready");
  CHECK(box.stop() == 143);
  CHECK_HAS(box.logs(), "entrypoint: /app --serve");
  CHECK_HAS(box.logs(), "app: saved");
  // Arguments still replace the CMD alone.
  CHECK_HAS(must("docker run --rm wrapped echo other"), "entrypoint: echo other");
}

TEST_CASE("a worker pool behind a wrapper finishes its job, which it would lose with no head start") {
  docker();
  make_busybox_root();
  must("cp $TEST_TOOLS/actor root/");
  write_file("root/worker", "#!/bin/sh\nexec /actor master pool\n", 0755);
  import_root("docker", "worker:1");
  build_example("docker", "Containerfile.worker-pool", "pool");
  const auto log_of_a_stop = [](const std::string& arguments) {
    const Box box("docker", arguments);
    box.await_log("pool ready");
    CHECK(box.stop() == 143);
    return box.logs();
  };
  CHECK_HAS(log_of_a_stop("pool"), "job finished");
  CHECK_HAS(log_of_a_stop("-e PODINIT_SIGNAL_TO= -e PODINIT_HEAD_START= pool"), "job finished");
  CHECK_LACKS(log_of_a_stop("-e PODINIT_SIGNAL_TO= -e PODINIT_HEAD_START=0 pool"), "job finished");
}

TEST_CASE("nginx behind a wrapper finishes a download on its image's own STOPSIGNAL") {
  docker();
  import_nginx();
  build_example("docker", "Containerfile.stopsignal", "web");
  const Box box("docker", "web");
  box.await_log("start worker process ");
  Child download("docker run --rm --network container:" + box.name() +
                 " busybox:1.35 sh -c 'wget -qSO- http://127.0.0.1/big | wc -c'");
  download.await("200 OK");
  CHECK(box.stop() == 143);  // the shell of busybox ignores SIGQUIT, and so gets SIGTERM in its place
  download.await("\n3000000\n");
}

TEST_CASE("the Compose file's app saves its work on a stop") {
  docker();
  make_checkout();
  const std::string compose = lab("docker-lab") + " compose -f checkout/examples/compose.yaml ";
  must(compose + "up -d");
  eventually("the app is ready", [&] { return has(must(compose + "logs"), "app: ready"); });
  must(compose + "stop");
  CHECK_HAS(must(compose + "logs"), "app: saved");
  CHECK_HAS(must(compose + "ps"), "Exit 143");
  must(compose + "down");
}

TEST_CASE("the confined image serves port 80 as nobody, with one capability and a filter, and still stops") {
  const std::string engine = each_engine();
  build_example(engine, "Containerfile.confined", "confined");
  // Docker opens the low ports to everyone unless it is told not to.
  const Box box(engine, "--sysctl net.ipv4.ip_unprivileged_port_start=1024 -e PODINIT_CONTROL=1 confined");
  eventually("it serves", [&] { return run(box.command("exec", "wget -qO- http://127.0.0.1/group")).status == 0; });
  const std::string server =
      must(box.command("exec", "sh -c 'cat /proc/$(pidof httpd | tr \" \" \"\\n\" | sort -n | head -1)/status'"));
  CHECK_HAS(server, "Uid:\t65534\t65534\t65534\t65534");
  CHECK_HAS(server, "CapEff:\t0000000000000400");
  CHECK_HAS(server, "CapBnd:\t0000000000000400");
  CHECK_HAS(server, "NoNewPrivs:\t1");
  const Outcome shell = run(box.command("exec", "/podinit ctl shell -- sh -c 'id -un; touch /tmp/a; chmod 0 /tmp/a'"));
  CHECK_HAS(shell.output, "nobody");
  CHECK_HAS(shell.output, "chmod: /tmp/a: Operation not permitted");
  CHECK(box.stop() == 143);
}
