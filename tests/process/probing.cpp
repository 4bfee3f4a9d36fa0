// --probe, and a podinit that runs beside the container's init.
#include "process/hold.h"
#include "process/servers.h"

using namespace support;

TEST_SUITE_BEGIN("probing");

TEST_CASE("--probe exits 0 in silence, or 1 with every reason on one line") {
  CHECK(output_of("podinit --probe 127.0.0.1:81 --probe /tmp --probe exec:true", "mock close 81") == "");
  check_one_line(run_as_init("podinit --probe 127.0.0.1:81 --probe /tmp --probe /none"), 1,
                 {"127.0.0.1:81: connection refused; /none: no such file"});
}

TEST_CASE("--probe makes one attempt") {
  CHECK(run_as_init("podinit --wait-timeout 1m --probe \"exec:sh -c 'echo >>rounds; false'\"").status == 1);
  CHECK(read_file("rounds") == "\n");
}

TEST_CASE("--probe reads no variable, is set by none, and writes no termination message") {
  const std::string variables =
      "export PODINIT_HOLD=before,exit PODINIT_PAUSE=1 PODINIT_WAIT_FOR=/none PODINIT_USER=nosuch PODINIT_QUIET=1 "
      "PODINIT_WAIT_TIMEOUT=soon PODINIT_LOG_FORMAT=json PODINIT_TERMINATION_LOG=message PODINIT_NOSUCH=1";
  CHECK(output_of("podinit --probe /tmp", variables) == "");
  check_one_line(run_as_init("podinit --probe /missing", variables), 1, {"/missing"});
  CHECK(read_file("message") == "");
  CHECK_HAS(output_of("podinit echo ran", "export PODINIT_PROBE=/none"), "ran\n");
}

TEST_CASE("--wait-timeout bounds --probe, which leaves no process behind") {
  const Container container("sleep 999");
  const Outcome outcome = container.exec(
      "mock mute 81; podinit --wait-timeout 300ms --probe http://127.0.0.1:81/ --probe \"exec:sh -c 'echo stuck >&2; "
      "sleep 998; :'\"");
  check_one_line(outcome, 1, {"no reply in time", "exec:sh: no answer"});
  await_gone(container, "sleep 998");
  await_gone(container, "podinit");
}

TEST_CASE("a check that the runtime kills takes its command along") {
  const Container container("sleep 999");
  const Child check = container.enter("exec podinit --wait-timeout 1h --probe 'exec:sleep 998'");
  await_process(container, "sleep 998");
  CHECK(container.exec("kill -KILL $(pgrep -of 'wait-timeou[t]')").status == 0);
  await_gone(container, "sleep 998");
}

TEST_CASE("--probe refuses what it would not honour") {
  check_options_refused("--probe /tmp", {"--probe", "no command"});
  for (const std::string option : {"--user nobody", "--wait-for /tmp", "--hold failure"}) {
    check_one_line(run_as_init("podinit --probe /tmp " + option), 125, {"--probe"});
  }
  check_one_line(run_as_init("podinit --probe postgres://u:secret@db:0"), 125, {"'postgres://...'", "port"});
}

TEST_CASE("beside the init, a podinit with no command ignores the variables that hold or pause") {
  const Container container = start("--control actor listen app");
  for (const std::string variable : {"HOLD=exit", "HOLD_FILE=rules", "PAUSE=1", "HOLD_TIMEOUT=bad"}) {
    write_file("rules", "exit");
    const std::string check = "PODINIT_" + variable + " podinit --wait-timeout 100ms --wait-for ";
    CHECK(container.exec(check + "/tmp; exit $?").status == 0);
    CHECK(container.exec("exec env " + check + "/none").status == 124);
  }
}

TEST_CASE("the init itself, or its script, holds by those variables with no command") {
  for (const std::string& command : {std::string("podinit"), sh("podinit; :")}) {
    Container container(command, {}, "export PODINIT_HOLD=failure PODINIT_WAIT_FOR=/none PODINIT_WAIT_TIMEOUT=0");
    container.await(held);
    CHECK(state_of(container) == "held");
  }
}

TEST_CASE("ctl reaches the container's own init, whatever podinit is started beside it") {
  const Container container = start("--control actor listen app");
  Child other = container.enter("exec podinit --hold failure false");
  other.await(held);
  CHECK(ctl(container, "ready").status == 0);
  CHECK(ctl(container, "live -- false").status == 1);
  CHECK_HAS(container.exec("podinit --control podinit ctl status").output, "actor listen app");
}

TEST_CASE("the variables of a Service named podinit get no warning, and reach the command") {
  const std::string variables =
      "export PODINIT_PORT=tcp://10.0.0.1:80 PODINIT_SERVICE_HOST=10.0.0.1 PODINIT_SERVICE_PORT=80 "
      "PODINIT_SERVICE_PORT_HTTP=80 PODINIT_PORT_80_TCP=tcp://10.0.0.1:80 PODINIT_PORT_80_TCP_ADDR=10.0.0.1 "
      "PODINIT_PORT_53_UDP_PROTO=udp PODINIT_WEB_SERVICE_HOST=10.0.0.2 PODINIT_WEB_PORT=tcp://10.0.0.2:80";
  CHECK(output_of("podinit printenv PODINIT_SERVICE_HOST", variables) == "10.0.0.1\n");
  CHECK_HAS(output_of("podinit true", variables + " PODINIT_REPORT=1"), "ignoring PODINIT_REPORT");
}
