// --test-stop by one `docker run`, on images that know nothing of podinit.
#include <utility>

#include "e2e/engines.h"

using namespace support;
using namespace e2e;

namespace {

// The image takes Debian's programs from this machine's /usr, which each container mounts.
Outcome test_stop(const std::string& options, const std::string& command) {
  static bool made = false;
  docker();
  if (!std::exchange(made, true)) {
    make_busybox_root();
    must("ln -s usr/lib usr/lib64 root/ && mkdir -p root/var/lib/nginx root/var/log/nginx");
    import_root("docker", "debian-programs:1", "ENV PATH=/bin:/usr/bin:/usr/sbin");
  }
  must(
      "mkdir -p build && cp $TEST_TOOLS/podinit build/ && cp -r $TEST_SOURCE/tests/workloads/programs/. work && chmod "
      "-R a+rwX work");
  return run(
      R"(docker run --rm --init -v "$PWD/build/podinit:/sbin/docker-init:ro" -v /usr:/usr:ro -v "$PWD/work:/work" -w /work )" +
      options + " debian-programs:1 " + command);
}

void check_verdict(const Outcome& outcome, int status, const std::vector<std::string>& parts) {
  CHECK_MESSAGE(outcome.status == status, outcome.output);
  CHECK_HAS(outcome.output, status == 0 ? "\nverdict: PASS" : "\nverdict: FAIL");
  for (const std::string& part : parts) CHECK_MESSAGE(has(outcome.output, part), part, " is not in ", outcome.output);
}

}  // namespace

TEST_CASE("--test-stop passes nginx, by its own stop signal") {
  must("mkdir work");
  write_file("work/site.conf", "user nobody; daemon off; pid /tmp/pid; events {} http { server { return 200; } }");
  check_verdict(test_stop("-e PODINIT_TEST_STOP=http://127.0.0.1/ -e PODINIT_STOP_SIGNAL=QUIT",
                          "nginx -e stderr -c /work/site.conf"),
                0, {"catches SIGQUIT", "exits with 0", "its parent is trusted to stop it"});
}

TEST_CASE("--test-stop passes PostgreSQL, which has then shut down cleanly") {
  const std::string script =
      "PATH=$(ls -d /usr/lib/postgresql/*/bin | tail -n 1):$PATH; initdb --no-sync -D /tmp/data >/dev/null && exec "
      "postgres -D /tmp/data -k /tmp -h 127.0.0.1";
  check_verdict(
      test_stop(
          "-u nobody -e PODINIT_TEST_STOP=postgres://127.0.0.1 -e PODINIT_STOP_SIGNAL=INT -e PODINIT_TEST_LIMIT=60",
          "sh -c " + shell_quote(script)),
      0, {"database system is shut down", "catches SIGINT", "exits with 0"});
}

TEST_CASE("--test-stop passes a Node app behind npm start, which has then saved") {
  must("mkdir work");
  write_file("work/package.json", R"({"scripts": {"start": "node once.js; echo ended"}})");
  check_verdict(
      test_stop("-e PODINIT_TEST_STOP=/work/ready -e PODINIT_TEST_LIMIT=60", "npm start --no-update-notifier"), 0,
      {"npm start[", "gets SIGTERM: its parent has ended", "exits with 0"});
  CHECK(read_file("work/result") == "done\n");
}

TEST_CASE("--test-stop fails an app that crashes in its handler, behind a wrapper that hides it") {
  must("mkdir work");
  write_file(
      "work/crash.js",
      R"(process.on("SIGTERM", () => db.flush()); setInterval(() => {}, 60000); require("fs").writeFileSync("ready", "");)");
  check_verdict(test_stop("-e PODINIT_TEST_STOP=/work/ready", "sh -c 'node crash.js; echo ended'"), 1,
                {"db is not defined", "exits with 1", "failed in the stop by SIGTERM", "fix its handler"});
}

TEST_CASE("--test-stop fails a parent that never passes the signal on, and passes it with the mend") {
  const std::string command = "./silent_parent.py ./app.py 0";
  check_verdict(test_stop("-e PODINIT_TEST_STOP=/work/ready -e PODINIT_TEST_LIMIT=2", command), 1,
                {"fault:   silent_parent.p[", "never have passed SIGTERM on to app.py[", "use -g"});
  must("test ! -e work/result && rm work/ready");
  check_verdict(test_stop("-e PODINIT_TEST_STOP=/work/ready -e PODINIT_SIGNAL_TO=group-all", command), 0, {});
  CHECK(read_file("work/result") == "done\n");
}

TEST_CASE("the example's CI job passes an image that saves, and fails one that ignores SIGTERM") {
  docker();
  must("mkdir root && cp $TEST_TOOLS/podinit root/");
  import_root("docker", "podinit:0.1.0", R"(ENTRYPOINT ["/podinit"])");
  // Its commands: each begins with docker, and may go on in a line of options.
  const std::string job = must("sed -n 's/^ *\\(run: \\)\\?docker /; docker /p; s/^ *-e / -e /p' " +
                               example("stop-gate.yaml") + " | tr -d '\\n'");
  const auto run_job = [&](const std::string& command) {
    write_file("Dockerfile", "FROM busybox:1.35\nCOPY app /\nCMD " + command + "; echo ended\n");
    return run("cp " + example("app") + " . && mkdir -p temp && export RUNNER_TEMP=$PWD/temp && set -e" + job);
  };
  check_verdict(run_job("/app"), 0, {"app: saved"});
  check_verdict(run_job("(trap '' TERM; exec sleep 999)"), 1, {"ignores SIGTERM"});
}
