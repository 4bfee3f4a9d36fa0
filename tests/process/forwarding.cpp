// Who gets which signal.
#include "process/scene.h"

using namespace support;

namespace {

// A command, a member of its group, and a daemon outside of it.
Container start_three(const std::string& options) {
  return start(options + " " + sh("setsid -f actor listen daemon; actor listen member & exec actor listen main"), 3);
}

std::string receivers(Container& container, int signal) {
  container.send(signal);
  std::string names;
  for (const std::string name : {"main", "member", "daemon"}) {
    settle(container, "listen", name);
    if (container.count(got(name, signal)) > 0) names += names.empty() ? name : " " + name;
  }
  return names;
}

}  // namespace

TEST_SUITE_BEGIN("forwarding");

TEST_CASE("every signal that can be caught is forwarded once, except SIGCHLD") {
  Container container = start("actor listen app");
  container.send(SIGCHLD);
  for (int signal = 1; signal <= 64; ++signal) {
    if (signal == SIGKILL || signal == SIGSTOP || signal == SIGCHLD) continue;
    const int before = container.count(got("app", signal));
    container.send(signal);
    container.await(got("app", signal), before + 1);
    settle(container, "listen", "app");
    if (signal != SIGRTMAX) CHECK_MESSAGE(container.count(got("app", signal)) == before + 1, signal);
  }
}

TEST_CASE("real-time signals are not merged") {
  Container container = start("actor listen app");
  for (int sent = 0; sent < 100; ++sent) container.send(40);
  settle(container, "listen", "app");
  CHECK(container.count(got("app", 40)) == 100);
}

TEST_CASE("a signal from inside the container is forwarded too") {
  Container container = start("actor app app 0");
  container.exec("kill 1");
  CHECK(container.finish() == 0);
  CHECK_HAS(container.output(), "app saved");
}

TEST_CASE("by default the group gets WINCH, TSTP and CONT, and the command the rest, and a stop request first") {
  Container container = start_three("--stop-signal PWR --head-start 1h");
  for (const int signal : {SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, 37}) {
    CHECK(receivers(container, signal) == "main");
  }
  for (const int signal : {SIGWINCH, SIGTSTP, SIGCONT}) {
    CHECK_MESSAGE(receivers(container, signal) == "main member", signal);
  }
  for (const int signal : {SIGTERM, SIGINT, SIGPWR}) CHECK_MESSAGE(receivers(container, signal) == "main", signal);
}

TEST_CASE("SIGQUIT goes down through the group as far as a process that catches it") {
  const std::string master = sh("env --default-signal actor listen worker & exec actor listen master");
  Container container = start(bash(master + "; :"), 2);
  container.send(SIGQUIT);
  container.await(got("master", SIGQUIT));
  settle(container, "listen", "worker");
  CHECK_LACKS(container.output(), got("worker", SIGQUIT));
}

TEST_CASE("under --head-start 0 the group gets every stop request, and still no reload") {
  Container container = start_three("--stop-signal PWR --head-start 0");
  CHECK(receivers(container, SIGHUP) == "main");
  for (const int signal : {SIGTERM, SIGINT, SIGPWR}) {
    CHECK_MESSAGE(receivers(container, signal) == "main member", signal);
  }
}

TEST_CASE("under group-all the group gets everything") {
  for (const std::string option : {"-g", "--signal-to group-all"}) {
    Container container = start_three(option);
    for (const int signal : {SIGHUP, 37, SIGTERM}) CHECK(receivers(container, signal) == "main member");
  }
}

TEST_CASE("under child, and under auto with no shell, the command alone gets everything") {
  for (const std::string option : {"-c", "--signal-to child", "--signal-to auto"}) {
    CAPTURE(option);
    Container container = start_three(option);
    for (const int signal : {SIGHUP, SIGWINCH, SIGQUIT, SIGTERM}) CHECK(receivers(container, signal) == "main");
  }
}

TEST_CASE("auto goes down through every shell to each first process that is none") {
  write_file("inner", "#!/bin/bash\n(actor listen below & exec actor listen deep); echo done\n", 0755);
  Container container = start("--signal-to auto " + sh("actor listen near & ./inner; echo done"), 3);
  container.send(SIGTERM);
  container.await(got("near", SIGTERM));
  container.await(got("deep", SIGTERM));
  settle(container, "listen", "below");
  CHECK_LACKS(container.output(), got("below", SIGTERM));
}

TEST_CASE("auto spares the tee that an app writes to") {
  write_file("entry", "#!/bin/bash\nexec actor app app > >(tee log)\n", 0755);
  for (const std::string command : {"./entry", "sh -c './entry; echo done'"}) {
    Container container = start("--signal-to auto " + command);
    container.stop();
    CHECK_HAS(read_file("log"), "app saved");
  }
}

TEST_CASE("a rewritten stop request arrives as the new signal, and still is a request") {
  Container container = start("-r TERM:USR1 --grace 300ms " + sh("actor listen member & exec actor listen main"), 2);
  CHECK(container.stop() == 128 + SIGKILL);
  CHECK_HAS(container.output(), got("main", SIGUSR1));
  CHECK_HAS(container.output(), got("member", SIGUSR1));
  CHECK_LACKS(container.output(), " got 15.");
}

TEST_CASE("a signal is rewritten once, not along a chain") {
  Container container = start("-r HUP:USR1 -r USR1:USR2 actor listen app");
  container.send(SIGHUP);
  container.await("got");
  CHECK(container.output() == "app ready\napp got 10.\n");
}

TEST_CASE("a dropped signal reaches nobody and asks for no stop") {
  Container container = start("-r TERM:0 --grace 0 actor listen app");
  container.send(SIGTERM);
  settle(container, "listen", "app");
  CHECK(container.count("got") == 1);
  CHECK(container.stop(SIGINT) == 128 + SIGKILL);
}

TEST_CASE("a SIGQUIT that the command survives is no stop request") {
  Container container = start("--grace 0 --stop-delay 1h actor listen jvm");
  container.send(SIGQUIT);
  settle(container, "listen", "jvm");
  CHECK_HAS(container.output(), got("jvm", SIGQUIT));
  CHECK_LACKS(container.output(), got("jvm", SIGCONT));
}

TEST_CASE("a command that has made a group or session for its child is still reached") {
  Container container = start(sh("setsid -w actor app app 50; echo done"));
  CHECK(container.stop() == 143);
  check_only_saved(container, "app");
}
