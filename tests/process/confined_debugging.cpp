// Retries, exec: targets and debug shells are confined as the command is.
#include "process/confined.h"
#include "process/hold.h"

using namespace support;

namespace {

constexpr const char* confinement = "--user team --cap-keep net_bind_service --seccomp-deny uname:EIO ";

// Writes ./report, which records its own confinement in the file that it is given, and fails if that is "command".
void write_reporter() {
  write_file("report",
             "#!/bin/sh\n{ probe ids; probe caps; probe pry; probe ask" + call(SYS_uname) +
                 "; } >\"$1\"\n[ \"$1\" != command ]\n",
             0755);
}

Container start_confined(const std::string& options = "", const Setup& setup = {}) {
  write_reporter();
  Container container = start_held(confinement + options + " --hold failure ./report command", setup, accounts());
  for (const char* part : {"uid=1001,1001,1001 gid=50,50,50 groups=29,44, home=/srv/team", "CapPrm:400\n", "=EIO"}) {
    CHECK_HAS(read_file("command"), part);
  }
  return container;
}

// The names of the caller's terminal and the shell's.
std::pair<std::string, std::string> terminals(const Container& container) {
  Child session = container.enter("tty >outer; exec podinit ctl shell -- " + sh("tty >inner"), on_terminal);
  CHECK_MESSAGE(session.finish() == 0, session.output());
  return {read_file("outer"), read_file("inner")};
}

}  // namespace

TEST_SUITE_BEGIN("confined debugging");

TEST_CASE("an exec target is confined as the command is") {
  SKIP_UNLESS(is_real_root(), needs_root);
  const Container container = start_confined("--wait-for 'exec:./report target'");
  CHECK(read_file("target") == read_file("command"));
}

TEST_CASE("a retry is confined as the first run was, and the hold ends with its status") {
  SKIP_UNLESS(is_real_root(), needs_root);
  Container container = start_confined();
  must("mv command first");
  CHECK(ctl(container, "retry").status == 0);
  container.await(held, 2);
  CHECK(read_file("command") == read_file("first"));
  CHECK(container.stop() == 1);
}

TEST_CASE("ctl shell is confined as the command is") {
  SKIP_UNLESS(is_real_root(), needs_root);
  const Container container = start_confined();
  const Outcome outcome = ctl(container, "shell -- ./report shell");
  CHECK_MESSAGE(outcome.status == 0, outcome.output);
  CHECK(read_file("shell") == read_file("command"));
}

TEST_CASE("ctl shell takes the filter and the dropped capabilities where the user stays root") {
  write_reporter();
  const Container container = start_held("--cap-drop net_raw --seccomp-deny uname --hold failure ./report command");
  CHECK(ctl(container, "shell -- ./report shell").status == 0);
  CHECK(read_file("shell") == read_file("command"));
}

TEST_CASE("the command's own user gets a filtered shell, and another user none") {
  SKIP_UNLESS(is_real_root(), needs_root);
  const Container container = start_held("--user 65534:65534 --seccomp-deny uname:EIO --hold before true");
  const std::string shell = "podinit ctl shell -- probe ask" + call(SYS_uname);
  CHECK_HAS(container.exec(as_nobody + shell).output, "=EIO");
  CHECK(container.exec("setpriv --reuid 1000 " + shell).status == 125);
}

TEST_CASE("the shell at the prompt is confined as the command is") {
  SKIP_UNLESS(is_real_root(), needs_root);
  Container container = start_confined("", on_terminal);
  container.type("shell\n");
  eventually("a shell runs", [&] {
    return !find_processes(container, "bash").empty() || !find_processes(container, "/usr/bin/bash").empty();
  });
  container.type("./report shell; echo done$?\n");
  container.await("done0");
  CHECK(read_file("shell") == read_file("command"));
}

TEST_CASE("when ctl shell cannot give up its privilege, nothing runs") {
  SKIP_UNLESS(is_real_root(), needs_root);
  const Container container = start_confined();
  for (const long step : {SYS_setgroups, SYS_setresgid, SYS_setresuid, SYS_capset}) {
    check_one_line(container.exec("probe fail" + call(step) + " 1 podinit ctl shell -- echo ran"), 125, {});
  }
}

TEST_CASE("a shell with less privilege than its caller gets a terminal of its own") {
  SKIP_UNLESS(is_real_root(), needs_root);
  for (const std::string options : {"--user 1000", "--cap-drop all", "--seccomp-deny mount"}) {
    CAPTURE(options);
    must("rm -f inner outer");
    const auto [outer, inner] = terminals(start_held(options + " --hold before true"));
    CHECK(inner.starts_with("/dev/pts/"));
    CHECK(inner != outer);
  }
}

TEST_CASE("a less privileged shell cannot reach its caller's terminal, even with its streams redirected") {
  SKIP_UNLESS(is_real_root(), needs_root);
  const Container container = start_held("--user 1000 --hold before true");
  const std::string report = sh("cut -d' ' -f7 /proc/self/stat >inner; readlink /proc/$$/fd/* >>inner; true");
  for (const std::string streams : {"", "</dev/null", ">/dev/null", "</dev/null >/dev/null 2>&1", "7<&0"}) {
    CAPTURE(streams);
    Child session = container.enter(
        "tty >name; cut -d' ' -f7 /proc/self/stat >outer; podinit ctl shell -- " + report + " " + streams, on_terminal);
    CHECK(session.finish() == 0);
    CHECK_FALSE(read_file("inner").starts_with(read_file("outer")));
    CHECK_LACKS(read_file("inner"), read_file("name"));
  }
}

TEST_CASE("that terminal passes keys, Ctrl-C, its size and the status, and the caller's is put back") {
  SKIP_UNLESS(is_real_root(), needs_root);
  const Container container = start_held("--user 1000 --hold before true");
  write_file("script",
             "trap 'stty size' WINCH; trap 'exit 7' INT; stty size; read -r line; echo got-$line\n"
             "while :; do sleep 0.01; done\n");
  Child session = container.enter(
      "stty -g >before; podinit ctl shell -- sh script; status=$?; stty -g >after; exit $status", on_terminal);
  session.await("40 200");
  session.type("word\n");
  session.await("got-word");
  session.resize(30, 90);
  session.await("30 90");
  session.type("\x03");
  CHECK(session.finish() == 7);
  CHECK(read_file("before") == read_file("after"));
}
