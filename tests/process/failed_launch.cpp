// A failed launch names its cause and the mend.
#include <elf.h>

#include <cstddef>
#include <random>

#include "process/outcomes.h"

using namespace support;

namespace {

void check_app(const std::string& content, int status, const std::vector<std::string>& named) {
  write_file("app", content, 0755);
  check_one_line(run_as_init("podinit ./app"), status, named);
}

// The machine's own `true`, which asks for a loader.
std::string dynamic_program() { return read_file("/bin/true"); }

std::string with_loader(std::string loader) {
  std::string program = dynamic_program();
  const std::size_t start = program.find("/lib");
  loader.resize(program.find('\0', start) - start);
  return program.replace(start, loader.size(), loader);
}

}  // namespace

TEST_SUITE_BEGIN("failed launch");

TEST_CASE("a script saved with CRLF is named as such, with the mend") {
  check_app("#!/bin/sh\r\necho ran\r\n", 127, {"./app", "CRLF", "dos2unix"});
  check_one_line(run_as_init("podinit app", "PATH=$PWD:$PATH"), 127, {"CRLF"});
}

TEST_CASE("CRLF is named where env or the shell hides it behind a status of its own") {
  for (const char* line : {"#!/usr/bin/env sh\r\n", "#!/bin/sh -e\r\n"}) {
    write_file("app", std::string(line) + "echo ran\r\n", 0755);
    const Outcome outcome = run_as_init("podinit ./app");
    CHECK(outcome.status != 0);
    CHECK_HAS(outcome.output, "CRLF");
  }
}

TEST_CASE("a sound script that exits 126 or 127 gets no diagnosis") {
  for (const int status : {126, 127}) {
    write_file("app", "#!/usr/bin/env sh\nexit " + std::to_string(status) + "\n", 0755);
    const Outcome outcome = run_as_init("podinit ./app");
    CHECK(outcome.status == status);
    CHECK(outcome.output == "");
  }
}

TEST_CASE("a byte-order mark before the #! line is named") {
  for (const std::string& script :
       {std::string("\xEF\xBB\xBF#!/bin/sh\nexit 1\n"), std::string("\xFF\xFE#\0!\0/\0b\0\n\0", 12)}) {
    write_file("app", script, 0755);
    const Outcome outcome = run_as_init("podinit ./app");
    CHECK(outcome.status != 0);
    CHECK_HAS(outcome.output, "byte-order mark");
  }
}

TEST_CASE("a missing interpreter is named") {
  check_app("#! /opt/none/python -u\n", 127, {"interpreter /opt/none/python is missing", "install"});
  write_file("app", "#!/usr/bin/env no-such-language\n", 0755);
  const Outcome outcome = run_as_init("podinit ./app", "PATH=$TEST_TOOLS:/usr/bin");
  CHECK(outcome.status == 127);
  CHECK_HAS(outcome.output, "interpreter no-such-language is missing");
}

TEST_CASE("a missing ELF loader is named, with the libc that it belongs to") {
  check_app(with_loader("/no/ld-linux.so.2"), 127, {"/no/ld-linux.so.2", "built for glibc"});
  check_app(with_loader("/no/ld-musl-x.so.1"), 127, {"/no/ld-musl-x.so.1", "built for musl"});
}

TEST_CASE("a fault of the interpreter is traced to it") {
  write_file("language", with_loader("/no/ld-linux.so.2"), 0755);
  check_app("#!./language\n", 127, {"/no/ld-linux.so.2"});
  write_file("language", dynamic_program(), 0644);
  check_app("#!./language\n", 126, {"./language", "execute bit"});
}

TEST_CASE("a program for another architecture is named, and not fed to a shell") {
  std::string program = dynamic_program();
  // Little-endian s390x, which no emulator claims.
  program[offsetof(Elf64_Ehdr, e_machine)] = EM_S390;
  check_app(program, 126, {"another architecture", "s390x", "--platform"});
}

TEST_CASE("a file with no execute bit is named, on PATH too") {
  write_file("app", "#!/bin/sh\n");
  check_one_line(run_as_init("podinit ./app"), 126, {"execute bit", "chmod +x"});
  check_one_line(run_as_init("podinit app", "PATH=$PWD:$PATH"), 126, {"/app", "execute bit"});
}

TEST_CASE("a noexec mount is named") {
  const std::string first = "mkdir volume && mount -t tmpfs -o noexec none volume && cp /bin/true volume/app";
  check_one_line(run_as_init("podinit volume/app", first), 126, {"noexec"});
}

TEST_CASE("a directory, a pipe and a dangling link are each named") {
  must("mkdir folder && mkfifo -m 755 pipe && ln -s /opt/none/target stale");
  check_one_line(run_as_init("podinit ./folder"), 126, {"is a directory"});
  check_one_line(run_as_init("podinit ./pipe"), 126, {"not a regular file"});
  check_one_line(run_as_init("podinit ./stale"), 127, {"dangling link", "/opt/none/target"});
  check_one_line(run_as_init("podinit stale", "PATH=$PWD:$PATH"), 127, {"dangling link"});
}

TEST_CASE("a whole command line in one word is named, without its arguments") {
  for (const char* line : {"echo --password hunter2", "/bin/echo hunter2", "echo /hunter2", "none\thunter2"}) {
    const Outcome outcome = run_as_init("podinit -v " + shell_quote(line));
    CHECK(outcome.status == 127);
    CHECK_HAS(outcome.output, "one word");
    CHECK_LACKS(outcome.output, "hunter2");
  }
}

TEST_CASE("a command that is not on PATH is reported with PATH") {
  check_one_line(run_as_init("env PATH=/opt/a:/opt/b $TEST_TOOLS/podinit none"), 127, {"none", "/opt/a:/opt/b"});
  write_file("app", "#!/bin/sh\n", 0755);
  check_one_line(run_as_init("podinit app"), 127, {"./app"});
}

TEST_CASE("a good start reads nothing for a diagnosis") {
  write_file("app", "#!/bin/sh\n", 0755);
  CHECK(output_of("strace -o calls -e trace=open,openat podinit ./app") == "");
  CHECK_LACKS(read_file("calls"), "./app");
}

TEST_CASE("a truncated or odd ELF file never crashes the diagnosis") {
  const std::string whole = with_loader("/no/ld-linux.so.2");
  for (const std::size_t size : {4U, 5U, 19U, 20U, 63U, 64U, 65U, 120U, 700U}) {
    CAPTURE(size);
    check_app(whole.substr(0, size), 126, {"./app"});
  }
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same files every time
  for (int round = 0; round < 60; ++round) {
    std::string odd = whole;
    for (int change = 0; change < 4; ++change) odd[4 + random() % 172] = static_cast<char>(random());
    write_file("app", odd, 0755);
    CAPTURE(round);
    // The kernel starts some of these; the shell tells podinit's own death from theirs.
    CHECK_HAS(run_as_init(sh("ulimit -c 0; podinit ./app; echo status $?")).output, "podinit: ");
  }
}

TEST_CASE("an odd #! line never crashes the diagnosis") {
  for (const std::string& script :
       {"#!/" + std::string(9000, 'x'), std::string("#!/none\0/x\n", 11), std::string("#!./app\n"),
        std::string("#!/\n"), std::string("#!\r\n"), std::string("#!/\x1b[2J\xff\n")}) {
    write_file("app", script, 0755);
    const Outcome outcome = run_as_init("podinit ./app");
    CAPTURE(script.substr(0, 20));
    CHECK_MESSAGE((outcome.status == 126 || outcome.status == 127), outcome.output);
    CHECK_HAS(outcome.output, "podinit: ");
    CHECK_LACKS(outcome.output, "\x1b");
  }
}

TEST_CASE("a missing shared library is named in the termination log, also for an interpreter") {
  std::string program = dynamic_program();
  write_file("app", program.replace(program.find("libc.so.6"), 9, "libq.so.9"), 0755);
  write_file("script", "#!./app\n", 0755);
  for (const std::string command : {"./app", "./script"}) {
    CHECK(run_as_init("podinit --termination-log log " + command, "rm -f log").status == 127);
    CHECK_HAS(read_file("log"), "cannot run " + command + ": its shared library libq.so.9 cannot be loaded");
  }
  CHECK(run_as_init("podinit sh -c 'exit 127'").output == "");
}
