// An image with ENTRYPOINT ["/podinit", "--"] and no option, stopped with work in flight that outlasts podinit's
// timers. The programs are those of tests/workloads, whose workload.h describes the files `ready` and `result`.
#include <filesystem>

#include "e2e/pod.h"

using namespace support;
using namespace e2e;

namespace {

namespace fs = std::filesystem;

struct Stop {
  int status;
  std::string log;
};

// The image takes Debian's Python and Celery from this machine's /usr, which each container mounts.
void need_python_image() {
  static bool made = false;
  docker();
  if (made) return;
  make_busybox_root();
  must("cp $TEST_TOOLS/podinit root/ && ln -s usr/lib usr/lib64 root/");
  import_root("docker", "python-app:1", R"(ENTRYPOINT ["/podinit", "--"])");
  made = true;
}

std::string copy_programs() {
  fs::copy(fs::path(std::getenv("TEST_SOURCE")) / "tests/workloads/programs", "work", fs::copy_options::recursive);
  return fs::absolute("work");
}

void await_work_in_flight(Child& log) {
  log.await("started");
  INFO("the log: ", log.output());  // evaluated on failure
  eventually("the work is in flight", [] { return fs::exists("work/ready"); });
}

Stop stop_under_docker(const std::string& script) {
  const std::string mounts = "-v /usr:/usr:ro -v " + copy_programs() + ":/work";
  const Box box(docker(), mounts + " -w /work python-app:1 sh -c " + shell_quote(script));
  Child log("exec " + box.command("logs -f"));
  await_work_in_flight(log);
  must(box.command("stop -t 20"));
  return {box.wait(), box.logs()};
}

std::string host_volume(const std::string& name, const std::string& path) {
  return R"({"name": ")" + name + R"(", "hostPath": {"path": ")" + path + R"("}})";
}

Stop stop_on_the_kubelet(const std::string& script) {
  need_cluster();
  load_into_cluster("python-app:1");
  const std::string mounts = R"({"name": "usr", "mountPath": "/usr", "readOnly": true}, )"
                             R"({"name": "work", "mountPath": "/work"})";
  const std::string container = R"({"name": "app", "image": "python-app:1", "workingDir": "/work", )"
                                R"("args": ["sh", "-c", ")" +
                                script + R"("], "volumeMounts": [)" + mounts + "]}";
  const std::string volumes = host_volume("usr", "/usr") + ", " + host_volume("work", copy_programs());
  // This container takes the place of Pod's own, whose `command` would replace the ENTRYPOINT.
  const std::string spec = R"({"containers": [)" + container + R"(], "volumes": [)" + volumes + "]}";
  const Pod pod("long-work", "", spec);
  pod.await_log("app", "started");
  Child log("exec " + pod.command("logs -f"));
  await_work_in_flight(log);
  const int status = pod.remove("app");
  log.finish();
  return {status, log.output()};
}

// Runs the rest of the test once for each way to stop. The script's log starts with "started".
Stop stop_each_way(const std::string& script) {
  need_python_image();
  Stop stop{};
  SUBCASE("docker stop") { stop = stop_under_docker("echo started; " + script); }
  SUBCASE("kubectl delete") { stop = stop_on_the_kubelet("echo started; " + script); }
  return stop;
}

}  // namespace

TEST_CASE("with no option, a stop lets Celery finish an 8 s task") {
  require_installed("/usr/bin/celery", "celery");
  const Stop stop = stop_each_way("TASK_SECONDS=8 exec /usr/bin/python3 -m celery -A tasks worker --concurrency 2");
  INFO(stop.log);
  CHECK(read_file("work/result") == "done\n");
  CHECK(stop.status == 0);
}

TEST_CASE("with no option, a stop lets an 8 s pg_dump behind a trap finish") {
  require_installed("/usr/lib/postgresql", "postgresql");
  const std::string dump = "trap : TERM; pg_dump | ./slow_link.py 8 | gzip >new && mv new latest";
  const Stop stop = stop_each_way(
      "echo postgres:x:999:999::/: >>/etc/passwd; echo postgres:x:999: >>/etc/group; "
      "chmod a+w .; : >stopping; exec /usr/bin/bash with-database.sh sh -c " +
      shell_quote(dump));
  INFO(stop.log);
  CHECK(run("cd work && ./dump-is-whole.sh").status == 0);
  CHECK(stop.status == 0);
}

TEST_CASE("with no option, a stop lets an app behind sh -c save for 8 s") {
  const Stop stop = stop_each_way("./app.py 8; echo ended");
  INFO(stop.log);
  CHECK(read_file("work/result") == "done\n");
  CHECK(stop.status == 143);
}

// A stop that lasted until the head start's end would say so in the log.
TEST_CASE("with no option, a stop ends a shell loop at once") {
  const Stop stop = stop_each_way("while :; do : >ready; sleep 1000; done");
  CHECK(stop.status == 143);
  CHECK(stop.log == "started\n");
}
