// --wait-for: tcp, unix, file and exec targets, and the wait itself.
#include "process/hold.h"
#include "process/servers.h"

using namespace support;

TEST_SUITE_BEGIN("waiting");

TEST_CASE("a target that is up starts the command in silence") {
  for (const char* target : {"127.0.0.1:81", "tcp://127.0.0.1:81", "TCP://localhost:81", " localhost:81\r"}) {
    check_answers(target, "mock close 81");
  }
  for (const char* target : {"/etc/passwd", "file:///etc/passwd", "/tmp", "exec:true"}) check_answers(target);
}

TEST_CASE("a port that opens late is noticed, and an unchanged reason is logged once") {
  Container container =
      start_waiting("127.0.0.1:81 --wait-for \"exec:sh -c 'echo >>rounds; [ -e go ]'\"", "connection refused");
  eventually("several attempts were made", [] { return read_file("rounds").size() >= 5; });
  check_runs_after(container, "touch go; mock close 81");
  CHECK(container.count("connection refused") == 1);
  CHECK_HAS(container.output(), "127.0.0.1:81");
}

TEST_CASE("a Unix socket answers only once something listens on it") {
  Container container = start_waiting("unix://$PWD/socket", "/socket");
  write_file("socket", "");
  container.await("connection refused");
  check_runs_after(container, "rm socket; mock close $PWD/socket");
  CHECK(output_of("podinit --probe unix://$PWD/other?db=0", "mock close $PWD/other") == "");
}

TEST_CASE("a file that appears late is noticed") {
  Container container = start_waiting("file://$PWD/go", "/go");
  check_runs_after(container, "touch go");
}

TEST_CASE("an exec target is split at blanks, with quotes, and meets no shell") {
  write_file("check", "#!/bin/sh\nprintf '[%s]' \"$@\" >words\n", 0755);
  check_answers(R"(exec:./check  a 'b c' "d 'e" '' $HOME * a,b)");
  CHECK(read_file("words") == "[a][b c][d 'e][][$HOME][*][a,b]");
}

TEST_CASE("an exec target's status, or its failure to start, is the reason") {
  Container container = start_waiting("exec:./check", "./check");
  must("printf '#!/bin/sh\\n[ -e go ] || exit 7\\n' >new && chmod +x new && mv new check");
  container.await("exit status 7");
  check_runs_after(container, "touch go");
}

TEST_CASE("an exec target's reason has the last line of its stderr, escaped and bounded") {
  const auto reason = [](const std::string& script) {
    write_file("check", "#!/bin/sh\n" + script + "\nexit 3\n", 0755);
    return run_as_init("podinit --wait-timeout 0 --wait-for exec:./check").output;
  };
  const std::string start = "podinit: timed out after 0s waiting for exec:./check: exit status 3";
  CHECK(reason("echo out; echo first >&2; printf 'no \\033[1mdb\\r\\n\\n' >&2") == start + ": no \\x1b[1mdb\n");
  CHECK(reason("echo out") == start + "\n");
  CHECK(reason("seq 200000 >&2") == start + ": 200000\n");
  CHECK(reason("head -c 3000000 /dev/zero | tr '\\0' x >&2") == start + ": " + std::string(200, 'x') + "\n");
  CHECK(reason("sleep 998 & echo left >&2") == start + ": left\n");
}

TEST_CASE("an exec target whose stderr differs each time is logged once") {
  Container container = start_waiting("\"exec:sh -c 'echo >>rounds; wc -l <rounds >&2; false'\"", "exit status 1: 1");
  eventually("several attempts were made", [] { return read_file("rounds").size() >= 4; });
  CHECK(container.count("exit status") == 1);
}

TEST_CASE("--wait-timeout 0 makes one attempt") {
  CHECK(output_of("podinit --wait-timeout 0 --wait-for 'exec:sleep 0.2' --wait-for /tmp echo ran") == "ran\n");
  const Outcome outcome = run_as_init(
      "podinit --wait-timeout 0 --wait-for \"exec:sh -c 'echo >>rounds; false'\" "
      "--wait-for 'exec:sleep 0.2' --wait-for 127.0.0.1:81 echo ran");
  CHECK(outcome.status == 124);
  CHECK(read_file("rounds") == "\n");
  CHECK_HAS(outcome.output, "127.0.0.1:81: connection refused");
  CHECK_LACKS(outcome.output, "sleep");
}

TEST_CASE("a connection to itself is no server, and leaves the port free") {
  const std::string one_port = "echo 40000 40000 >/proc/sys/net/ipv4/ip_local_port_range";
  for (const std::string target : {"127.0.0.1:40000", "http://127.0.0.1:40000/", "redis://127.0.0.1:40000"}) {
    CHECK(output_of(sh("podinit --probe " + target + "; mock close 40000"), one_port) ==
          "podinit: " + target + ": connection refused\n");
  }
}

TEST_CASE("an exec target that cannot be run is diagnosed as a command is") {
  must("printf '#!/bin/sh\\r\\n' >check && chmod +x check");
  const Outcome outcome = run_as_init("podinit --wait-for exec:./check --wait-timeout 200ms");
  CHECK(outcome.status == 124);
  CHECK_HAS(outcome.output, "CRLF");
}

TEST_CASE("an exec target leaves the command's input alone") {
  Container container("podinit --wait-for exec:cat sed s/typed/got/");
  container.type("typed\n");
  container.close_input();
  CHECK(container.finish() == 0);
  CHECK(container.output() == "got\n");
}

TEST_CASE("an exec attempt that hangs is ended with its children, and tried again") {
  write_file("check", "#!/bin/sh\n[ -e go ] && exit\ntouch go\nsleep 998\n", 0755);
  Container container("podinit --wait-for exec:./check actor app main");
  container.await("main ready");
  await_gone(container, "sleep 998");
  CHECK(container.stop() == 0);
}

TEST_CASE("all targets are tried at once, and each must answer") {
  Container container = start_waiting("$PWD/one --wait-for 127.0.0.1:81 --wait-for $PWD/two --control", "/two");
  open_gate("two");
  CHECK(container.exec("mock close 81").status == 0);
  eventually("only one is unmet", [&] { return occurrences(ctl(container, "status").output, "unmet") == 1; });
  CHECK_HAS(ctl(container, "status").output, "/one");
  CHECK_LACKS(container.output(), "ran\n");
  check_runs_after(container, "touch one");
}

TEST_CASE("PODINIT_WAIT_FOR takes a list") {
  const Outcome outcome =
      run_as_init("podinit true", "export PODINIT_WAIT_FOR='/tmp, 127.0.0.1:81' PODINIT_WAIT_TIMEOUT=200ms");
  CHECK(outcome.status == 124);
  CHECK_HAS(outcome.output, "127.0.0.1:81: connection refused");
}

TEST_CASE("attempts back off") {
  const Stopwatch watch;
  CHECK(output_of("podinit -q --wait-for \"exec:sh -c 'echo >>rounds; [ \\$(wc -l <rounds) = 6 ]'\"") == "");
  CHECK(watch.seconds() > 0.5);
}

TEST_CASE("--wait-timeout ends the wait with 124, and does not bind the command") {
  const Stopwatch watch;
  const Outcome outcome = run_as_init("podinit --wait-for /none --wait-timeout 300ms echo ran");
  CHECK(outcome.status == 124);
  CHECK(watch.seconds() >= 0.3);
  CHECK_LACKS(outcome.output, "ran\n");
  CHECK(output_of("podinit --wait-for /tmp --wait-timeout 200ms sleep 0.4") == "");
}

TEST_CASE("with no command, podinit waits in an image that holds nothing else") {
  must("mkdir root && cp $TEST_TOOLS/podinit root/");
  SKIP_UNLESS(run_as_init("chroot root /podinit --version").status == 0, "it needs the static binary");
  Container container("chroot root /podinit --wait-for http://127.0.0.1:81/ --wait-for /go");
  container.await("connection refused");
  write_file("reply", "HTTP/1.0 200 OK\r\n\r\n");
  const Child session = container.enter("touch root/go; mock reply 81");
  CHECK(container.finish() == 0);
}

TEST_CASE("a stop request ends the wait with 128+N, also with no command") {
  for (const int signal : {SIGTERM, SIGINT, SIGQUIT}) {
    for (const std::string command : {"", "echo ran"}) {
      Container container("podinit --stop-delay 1h --wait-for /none --wait-for 'exec:sleep 998' " + command);
      await_process(container, "sleep 998");
      CHECK(container.stop(signal) == 128 + signal);
      CHECK_LACKS(container.output(), "ran\n");
    }
  }
}

TEST_CASE("ctl shows an unmet dependency; the container is live and not ready") {
  const Container container = start_waiting("127.0.0.1:81 --control", "connection refused");
  CHECK(state_of(container) == "waiting");
  for (const char* verb : {"status", "status --json"}) {
    CHECK_HAS(ctl(container, verb).output, "127.0.0.1:81");
    CHECK_HAS(ctl(container, verb).output, "connection refused");
  }
  CHECK(container.exec("podinit ctl status --json | jq -e '.exit_status == null'").status == 0);
  CHECK(ctl(container, "live -- false").status == 0);
  CHECK(ctl(container, "ready").status == 1);
}

TEST_CASE("an unmet dependency can be held on, and a retry waits again") {
  Container container = start_held("--hold failure --wait-for 127.0.0.1:81 --wait-timeout 500ms echo ran");
  CHECK_HAS(ctl(container, "status").output, "127.0.0.1:81: connection refused");
  SUBCASE("continue keeps the failure") {
    CHECK(ctl(container, "retry").status == 0);
    container.await(held, 2);
    const Child session = container.enter("podinit ctl continue");
    CHECK(container.finish() == 124);
    CHECK_LACKS(container.output(), "ran\n");
  }
  SUBCASE("a retry after the mend runs the command") {
    check_runs_after(container, "mock close 81; podinit ctl retry");
  }
}

TEST_CASE("descriptors and memory stay flat over many attempts") {
  std::string targets = "http://127.0.0.1:81/";
  for (int more = 0; more < 63; ++more) targets += " --wait-for http://127.0.0.1:81/" + std::to_string(more);
  write_file("reply", "HTTP/1.0 503 Busy\r\n\r\n");
  const Container container = start_waiting(targets, "HTTP 503", "mock reply 81");
  const auto anonymous_kb_after = [&](int attempts) {
    eventually("the attempts are made", [&] { return occurrences(read_file("requests"), "GET ") >= attempts; });
    return std::stoi(status_field(container.pid(), "RssAnon"));
  };
  const int early = anonymous_kb_after(128);
  CHECK(anonymous_kb_after(448) <= early + 8);
  CHECK(std::stoi(must("ls /proc/" + std::to_string(container.pid()) + "/fd | wc -l")) <= 64 + 8);
}

TEST_CASE("a malformed target is refused before anything runs") {
  for (const char* target :
       {"db",     "db:",           ":80",         "db:0",         "db:65536",        "db:-1",
        "db:80x", "db:4294967376", "::1:80",      "[::1:80",      "[::1]",           "tcp://db",
        "tcp://", "http://",       "http://:80/", "http://db:0/", "http://db/a b",   "http://db/a\r\nX: y",
        "a b:80", "dns://",        "dns://db:53", "unix://",      "unix://relative", "file://relative",
        "exec:",  "exec:  ",       "exec:a 'b",   "ftp://db:21"}) {
    check_options_refused("--wait-timeout 100ms --wait-for " + shell_quote(target), {"--wait-for"});
  }
  check_options_refused("--wait-for unix:///" + std::string(200, 'x'), {"107"});
  check_options_refused("--wait-for https://db/", {"TLS", "tcp://", "exec:", "podinit-tls"});
  check_options_refused("--wait-for /tmp --wait-timeout soon", {"--wait-timeout", "soon"});
}

TEST_CASE("64 targets are taken, and more are refused with the limit") {
  std::string targets;
  for (int count = 0; count < 64; ++count) targets += " --wait-for 'exec:true " + std::to_string(count) + "'";
  CHECK(output_of("podinit" + targets + " echo ran") == "ran\n");
  check_options_refused(targets + " --wait-for /tmp", {"64"});
}
