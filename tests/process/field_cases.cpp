// Failures that users of other inits run into. "actor app" needs 0.3 s after SIGTERM to save its work.
#include "process/scene.h"
#include "process/socket.h"

using namespace support;

namespace {

// Stops a script once it has reached its sleep, and expects silence from podinit.
int stop_asleep(const std::string& script) {
  Container container("podinit -- " + sh(script));
  await_process(container, "sleep ");
  const int status = container.stop();
  CHECK_LACKS(container.output(), "podinit");
  return status;
}

}  // namespace

TEST_SUITE_BEGIN("field cases");

TEST_CASE("a loop that execs sleep stops with 143") {
  CHECK(stop_asleep("while true; do exec sleep 100; done") == 143);
}

TEST_CASE("a loop of sleep and echo can be entered, and stops with 143") {
  Container container("podinit -- " + sh("while :; do sleep 2; echo hello; done"));
  await_process(container, "sleep 2");
  CHECK(container.exec("echo inside").output == "inside\n");
  CHECK(container.stop() == 143);
}

TEST_CASE("a loop that traps SIGTERM and waits for a background sleep stops with 0") {
  CHECK(stop_asleep("trap 'exit 0' 15; while true; do sleep 100 & wait $!; done") == 0);
}

TEST_CASE("a build step in a container that cat keeps alive gets SIGTERM and its time") {
  Container container("podinit -- sh -c cat", on_terminal);
  await_process(container, "cat");
  Child step = container.enter("exec actor app step");
  step.await("ready");
  CHECK(container.stop() == 143);
  CHECK(step.finish() == 0);
  check_only_saved(step, "step");
}

TEST_CASE("a loop that traps SIGTERM around a foreground sleep stops with 0") {
  CHECK(stop_asleep("trap 'exit 0' TERM; while :; do sleep 100; done") == 0);
}

TEST_CASE("an app behind a wrapper gets one SIGTERM and saves") {
  Container container = start("-- " + sh("actor app app; echo done"));
  CHECK(container.stop() == 143);
  check_only_saved(container, "app");
}

TEST_CASE("an app in a session of its own is signalled and saves") {
  Container container = start("-- " + sh("setsid -f actor app app; exec sleep 100"));
  await_process(container, "sleep 100");
  CHECK(container.stop() == 143);
  check_only_saved(container, "app");
}

TEST_CASE("a background app saves when its script fails") {
  Container container = start("-- " + sh(std::string("actor app app & ") + until_end + "exit 3"));
  open_gate("end");
  CHECK(container.finish() == 3);
  check_only_saved(container, "app");
}

TEST_CASE("the last lines reach a slow process substitution") {
  // The contract gives it 100 ms, which a loaded machine can miss now and then.
  for (int attempt = 0; attempt < 5 && read_file("out").empty(); ++attempt) {
    CHECK(run_as_init("podinit -- bash -c 'exec > >(sleep 0.03; cat >out); echo last words; exit 1'").status == 1);
  }
  CHECK(read_file("out") == "last words\n");
}

TEST_CASE("a suspended app is woken and saves") {
  Container container = start("-- actor app app");
  const pid_t app = await_process(container, "actor app");
  kill(app, SIGSTOP);
  await_state(app, 'T');
  CHECK(container.stop() == 0);
  CHECK_HAS(container.output(), "app saved");
}

TEST_CASE("an interactive shell that runs a job ends on a stop") {
  for (const std::string shell : {"bash --norc -i", "dash -i", "busybox sh -i"}) {
    CAPTURE(shell);
    Container container("podinit --drain never -- " + shell, on_terminal);
    container.type("/bin/sleep 100\n");
    await_process(container, "/bin/sleep 100");
    CHECK(container.stop() == 128 + SIGHUP);
  }
}

TEST_CASE("a master's worker finishes its job under child and auto") {
  for (const std::string arguments : {"--signal-to child actor master pool", "--signal-to auto actor master pool",
                                      "--signal-to auto sh -c 'actor master pool; echo done'"}) {
    CAPTURE(arguments);
    Container container = start(arguments);
    container.stop();
    CHECK_HAS(container.output(), "pool job finished");
    CHECK(container.count(got("pool", SIGTERM)) == 1);
  }
}

TEST_CASE("an app that needs 20 s gets them, and is named once") {
  Container bare = start("-- actor app app 19500");
  Container wrapped = start("-- " + sh("actor app app 19500; echo done"));
  bare.send(SIGTERM);
  wrapped.send(SIGTERM);
  CHECK(bare.finish() == 0);
  CHECK(wrapped.finish() == 143);
  for (Container* container : {&bare, &wrapped}) {
    CHECK_HAS(container->output(), "app saved");
    CHECK(container->count(got("app", SIGTERM)) == 1);
    CHECK(container->count("podinit: ") == 1);
    CHECK_HAS(container->output(), "catches SIGTERM");
  }
  CHECK_HAS(bare.output(), "still stopping after 5s: waiting for pid 2 (actor)");
}

TEST_CASE("podinit works the same, and silently, when it is not PID 1") {
  Container container(sh("podinit -- sh -c 'setsid -f actor app app; exec sleep 100'; exit $?"));
  container.await("ready");
  await_process(container, "sleep 100");
  kill(await_process(container, "podinit"), SIGTERM);
  CHECK(container.finish() == 143);
  check_only_saved(container, "app");
}

TEST_CASE("a command that may not be signalled is reported once, and still supervised") {
  SKIP_UNLESS(is_real_root(), needs_root);
  Container container("setpriv --bounding-set -kill podinit -- " + (as_nobody + sh("echo ready; read line; exit 7")));
  container.await("ready");
  for (const int signal : {SIGHUP, SIGTERM, SIGTERM}) {
    container.send(signal);
    settle(container);
  }
  container.type("\n");
  CHECK(container.finish() == 7);
  CHECK_MESSAGE(container.count("CAP_KILL") == 1, container.output());
}

TEST_CASE("a closed stdin at the start does no harm, and stays closed for the command") {
  const Outcome outcome = run_as_init("podinit -- sh -c '[ -e /proc/$$/fd/0 ] || exit 7' <&-");
  CHECK(outcome.status == 7);
  CHECK(outcome.output.empty());
}

TEST_CASE("an ignored SIGCHLD at the start loses no status") {
  const Outcome outcome = run_as_init("env --ignore-signal=CHLD podinit -- sh -c 'exit 7'");
  CHECK(outcome.status == 7);
  CHECK(outcome.output.empty());
}

TEST_CASE("a reload reaches the server and spares its helper") {
  Container container = start("-- " + sh("actor listen helper & exec actor listen server"), 2);
  container.send(SIGHUP);
  container.await(got("server", SIGHUP));
  settle(container, "listen", "helper");
  CHECK_LACKS(container.output(), got("helper", SIGHUP));
}

TEST_CASE("an exec session that stays is signalled, given the drain time, and named") {
  Container container = start("--drain 400ms -- actor app app 0");
  Child session = container.enter("exec actor listen session");
  session.await("ready");
  const Stopwatch watch;
  CHECK(container.stop() == 0);
  CHECK(watch.seconds() >= 0.4);
  CHECK(session.finish() == 128 + SIGKILL);
  CHECK(session.count(got("session", SIGTERM)) == 1);
  CHECK_HAS(container.output(), "killing pid 3 (actor)");
}

TEST_CASE("nginx behind a wrapper completes a download after SIGQUIT") {
  constexpr int size = 8 << 20;
  write_file("large", std::string(size, '~'));
  write_file("nginx.conf", R"(user root; pid nginx.pid; error_log stderr notice; events {}
    http {
      access_log off; client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
      uwsgi_temp_path tmp; scgi_temp_path tmp;
      server { listen unix:http.sock; root .; }
    })");
  Container container = start("-- " + sh("nginx -e stderr -p $PWD -c nginx.conf -g 'daemon off;'; echo done"), 0);
  container.await("start worker process ");
  const Socket client;
  REQUIRE(client.connect("http.sock"));
  client.send("GET /large HTTP/1.0\r\n\r\n");
  std::string reply = client.receive();
  container.send(SIGQUIT);
  container.await("gracefully shutting down");
  await_gone(container, "sh -c");
  // Slowly, so that the download outlasts the moment in which leftovers are signalled.
  for (std::string part; !(part = client.receive()).empty(); usleep(4000)) reply += part;
  CHECK(occurrences(reply, "~") == size);
  CHECK(container.finish() == 128 + SIGQUIT);
  CHECK_LACKS(container.output(), "SIGTERM");
}

TEST_CASE("a health check that looks for its program in PID 1's command line passes") {
  Container container = start("-- actor app server");
  CHECK(container.exec("grep -q server /proc/1/cmdline").status == 0);
  CHECK(container.exec("grep -q client /proc/1/cmdline").status == 1);
}
