#include "control/request.h"
#include "launch/cgroup.h"
#include "launch/program.h"
#include "proc/process.h"
#include "unit/unit.h"

namespace {

std::string stat_line(const std::string& state, int threads) {
  return "7 (a) S (b) " + state + " 1 5 5 34816 7 0 0 0 0 0 0 0 0 0 20 0 " + std::to_string(threads) +
         " 0 500 0 0 18446744073709551615 0 0 0 0 0 0 0 16384 2 0 0\n";
}

}  // namespace

TEST_CASE("a control request is one verb with nothing to spare") {
  CHECK(parse_request(" EXIT 12\r\n").value_or(Request{}).code == 12);
  CHECK(parse_request("status --json").value_or(Request{}).json);
  for (const Str bad : {"", "exit", "exit 256", "exit -1", "retry now", "shell sh", "status --jsonx", "ready --json"}) {
    CHECK_MESSAGE(!parse_request(bad), bad);
  }
}

TEST_CASE("a stat line is read past any name, and a process is gone when all its threads are") {
  const ProcStat seen = parse_stat(stat_line("T", 1)).value_or(ProcStat{});
  CHECK(Str(seen.name.data()) == "a) S (b");
  CHECK((seen.pid == 7 && seen.parent_pid == 1 && seen.group == 5 && seen.state == 'T' && seen.started == 5 * second));
  CHECK((has_signal(seen.ignored, SIGTERM) && has_signal(seen.caught, SIGINT) && seen.has_terminal));
  CHECK(!parse_stat(stat_line("Z", 1)));
  CHECK(parse_stat(stat_line("Z", 2)));
  CHECK(!parse_stat("7 (a) S 1"));
}

namespace {

Facts classified(Facts process, Str line, bool copies_data = false) {
  classify(process, line, copies_data);
  return process;
}

}  // namespace

TEST_CASE("only a shell that reads its commands from a terminal counts as interactive") {
  Facts shielded{{.ignored = signal_bit(SIGTERM), .has_terminal = true}};
  for (const Str line : {"-bash\0"sv, "/bin/sh\0-l\0"sv, "busybox\0sh\0"sv, "bash\0--rcfile\0x\0-i\0"sv}) {
    CHECK_MESSAGE(classified(shielded, line).is_interactive(), line);
  }
  for (const Str line : {"sh\0-ec\0x\0"sv, "bash\0-o\0pipefail\0run.sh\0-i\0"sv, "sh\0--\0-i\0"sv, "zsh\0-ic\0x\0"sv,
                         "bash\0-i\0script\0"sv}) {
    CHECK_MESSAGE(classified(shielded, line).is_script(), line);
  }
  for (const Str line : {"sh\0"sv, "sh\0-s\0--\0-i\0"sv, "bash\0-s\0-\0--interactive\0"sv, "sh\0-s\0x\0-i\0"sv}) {
    CHECK_MESSAGE(classified({{.has_terminal = true}}, line).is_script(), line);
  }
  CHECK(classified(shielded, "busybox\0httpd\0-i\0"sv).program == Program::other);
  CHECK(classified(shielded, "").program == Program::unknown);
  shielded.input = stream_id("pipe:[7]");
  CHECK(classified(shielded, "bash\0"sv).is_script());
}

TEST_CASE("an idler is known by its command line, and a sleep by its length") {
  for (const Str line :
       {"sleep\0infinity\0"sv, "sleep\00099999999999\0"sv, "cat\0"sv, "busybox\0tail\0-n0\0-F\0log\0"sv,
        "tail\0--follow=name\0log\0"sv, "watch\0date\0"sv, "inotifywait\0/etc\0"sv}) {
    CHECK_MESSAGE(classified({}, line).idles_for == never, line);
  }
  CHECK(classified({}, "/bin/sleep\0002.1\0"sv).idles_for == 2100 * millisecond);
  CHECK(classified({}, "sleep\0001\0001m\0"sv).idles_for == 61 * second);
  CHECK(classified({}, "/usr/bin/coreutils\0--coreutils-prog-shebang=sleep\0/bin/sleep\0001d\0"sv).idles_for ==
        24 * hour);
  for (const Str line : {"cat\0dump\0"sv, "tail\0-n\0005\0file\0"sv, "sleepy\0"sv, "sleep\0--help\0"sv,
                         "tail\0--pid=7\0-f\0/dev/null\0"sv, "tail\0-f\0log\0--pid\0007\0"sv,
                         "inotifywait\0-qt\00060\0/etc\0"sv, "inotifywait\0--timeout=60\0/etc\0"sv}) {
    CHECK_FALSE_MESSAGE(classified({}, line).idles_beyond(0), line);
  }
  CHECK_FALSE(classified({}, "cat\0"sv, true).is_idler());
}

TEST_CASE("a server's socket listens on a fixed TCP port, or is bound to a fixed UDP port") {
  const auto line = [](const std::string& port, const std::string& state) {
    return "  0: 0100007F:" + port + " 00000000:0000 " + state + " 00000000:00000000 00:00000000 00000000  0  0 4242 1";
  };
  CHECK(server_socket(line("7FFF", "0A"), false) == 4242);
  CHECK(server_socket(line("0035", "07"), true) == 4242);
  CHECK_FALSE(server_socket(line("8000", "0A"), false));
  CHECK_FALSE(server_socket(line("8000", "07"), true));
  CHECK_FALSE(server_socket(line("0050", "01"), false));
  CHECK_FALSE(server_socket(line("0035", "01"), true));
}

TEST_CASE("a program's first bytes tell a script from ELF, however they are cut") {
  const ProgramHeader script = parse_program_header("\xef\xbb\xbf#! /usr/bin/env sh\r\nx");
  CHECK((script.byte_order_mark && script.crlf && script.interpreter == "/usr/bin/env" && script.argument == "sh"));
  std::string elf = "\177ELF\2\1" + std::string(122, '\0');
  elf[18] = '\xb7', elf[32] = 64, elf[54] = 56, elf[56] = 1, elf[64] = 3, elf[72] = 120;
  CHECK(machine_name(parse_program_header(elf).machine) == "aarch64");
  CHECK(parse_program_header(elf).loader_offset == 120);
  for (std::size_t size = 4; size < 72; ++size) CHECK(parse_program_header(elf.substr(0, size)).loader_offset == 0);
}

TEST_CASE("OOM kills are found under cgroup v2, v1 and both at once") {
  const OomCounter v2 = find_oom_counter("0::/kubepods.slice/cri-containerd-1.scope\n").value_or(OomCounter{});
  CHECK(formatted("{}{}/{}", {v2.mount, v2.group, v2.file}) ==
        "/sys/fs/cgroup/kubepods.slice/cri-containerd-1.scope/memory.events");
  CHECK(parse_oom_kills("low 0\nhigh 0\nmax 35\noom 3\noom_kill 2\noom_group_kill 0\n") == 2);
  const OomCounter v1 = find_oom_counter("0::/\n4:cpu,memory:/docker/a:b\n").value_or(OomCounter{});
  CHECK(formatted("{}{}/{}", {v1.mount, v1.group, v1.file}) == "/sys/fs/cgroup/memory/docker/a:b/memory.oom_control");
  CHECK(parse_oom_kills("oom_kill_disable 0\nunder_oom 0\noom_kill 1\n") == 1);
  CHECK(!parse_oom_kills("oom_kill_disable 0\n"));
  CHECK(!find_oom_counter(""));
}

TEST_CASE("PID 1 of an inner namespace ignores what it has no handler for, unless it waits for signals") {
  const auto ignores_term = [](Str status, Str sleeps_in) {
    Facts stat;
    apply_status(stat, status, sleeps_in);
    return has_signal(stat.ignored, SIGTERM);
  };
  CHECK(ignores_term("\nNSpid:\t11\t1\nSigBlk:\t0\nSigCgt:\t0\n", "hrtimer_nanosleep"));
  CHECK(!ignores_term("\nNSpid:\t11\t1\nSigBlk:\t0\nSigCgt:\t0\n", "do_sigtimedwait"));
  CHECK(!ignores_term("\nNSpid:\t11\t1\nSigBlk:\t0\nSigCgt:\t4000\n", "do_wait"));
  CHECK(!ignores_term("\nNSpid:\t11\nSigBlk:\t0\nSigCgt:\t0\n", "do_wait"));
}

TEST_CASE("where /proc shows no masks, all but sleep are taken to handle SIGTERM") {
  ProcStat app{.pid = 3, .group = 2, .name = {"app"}};
  guess_masks(app, "/dev/null", true);
  CHECK(has_signal(app.caught, SIGTERM));
  CHECK(has_signal(app.ignored, SIGINT));
  ProcStat sleeper{.pid = 3, .group = 2, .name = {"sleep"}};
  guess_masks(sleeper, "pipe:[7]", true);
  CHECK((sleeper.caught | sleeper.ignored) == 0);
}
