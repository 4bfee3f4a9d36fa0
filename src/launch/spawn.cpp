#include "launch/spawn.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/status.h"
#include "confine/credentials.h"
#include "launch/path_search.h"
#include "launch/program.h"
#include "os/environment.h"
#include "os/signals.h"
#include "os/sys.h"

namespace podinit {
namespace {

// What the kernel would not run goes to the shell, unless it plainly is a binary or meant to have a #! line.
bool is_plain_script(const char* path) {
  std::array<char, 128> buffer;
  const ProgramHeader header = parse_program_header(read_file(path, buffer).value_or(""));
  return header.kind == ProgramHeader::Kind::text && !header.byte_order_mark;
}

// NOLINTBEGIN(cppcoreguidelines-pro-type-const-cast): execve changes none of its strings
Error execute(const char* path, const Launch& launch) {
  const Error error = SYS(execve, path, launch.arguments, launch.environment).error();
  if (error.code != ENOEXEC || !is_plain_script(path)) return error;
  launch.arguments[-1] = const_cast<char*>("/bin/sh");
  char* const name = std::exchange(launch.arguments[0], const_cast<char*>(path));
  SYS(execve, "/bin/sh", launch.arguments - 1, launch.environment).ignore();
  launch.arguments[0] = name;
  return error;
}
// NOLINTEND(cppcoreguidelines-pro-type-const-cast)

Error search_and_execute(const Launch& launch) {
  Error worst{"execve", ENOENT};
  PathSearch search(launch.arguments[0], launch.environment);
  while (const char* path = search.next()) {
    Error error = execute(path, launch);
    // A folder on PATH that this user may not search says nothing about the program.
    if (error.code == EACCES && !SYS(access, path, F_OK)) error.code = ENOENT;
    if (error.code != ENOENT && error.code != ENOTDIR) worst = error;
    if (error.code != ENOENT && error.code != ENOTDIR && error.code != EACCES) break;
  }
  return worst;
}

void prepare_probe(int errors) {
  SYS(prctl, PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0).ignore();
  const Fd null = open_file("/dev/null", O_RDWR).value_or({});
  for (int fd = STDIN_FILENO; fd <= STDOUT_FILENO && null.is_open(); ++fd) SYS(dup2, null.get(), fd).ignore();
  SYS(dup2, errors, STDERR_FILENO).ignore();
}

// Shared with the child until it executes the program.
struct Report {
  bool seen = false;
  Error error;
  char** listen_pid = nullptr;
};

[[noreturn, gnu::noinline]] void run_child(const Launch& launch, Report& report) {
  report.seen = true;
  FixedText<24> listen_pid;
  if (report.listen_pid != nullptr) {
    listen_pid.format("LISTEN_PID={}", {::getpid()});
    *report.listen_pid = listen_pid.data();
  }
  report.error = become(launch);
  asm volatile("" : : "r"(&report) : "memory");
  // Not _exit, which tries for ever where a filter refuses the call, while podinit waits in vfork.
  ::syscall(SYS_exit_group, status_of_failure(report.error));
  __builtin_trap();
}

// Socket activation: the descriptors belong to whichever process LISTEN_PID names.
char** own_listen_pid(char** environment) {
  const auto named = parse_unsigned(variable(environment, "LISTEN_PID").value_or(""), never);
  return named && *named == static_cast<std::uint64_t>(::getpid()) ? find_variable(environment, "LISTEN_PID") : nullptr;
}

[[gnu::noinline]] Result<> start_child(const Launch& launch, Report& report) {
  if (const int fault = sys::injected_fault("vfork")) return Error{"vfork", fault};
  // NOLINTBEGIN(clang-analyzer-*.vfork, clang-analyzer-unix.Vfork): the child has no handler to run, and never returns
  const Pid pid = ::vfork();
  if (pid == 0) run_child(launch, report);
  // NOLINTEND(clang-analyzer-*.vfork, clang-analyzer-unix.Vfork)
  // The compiler cannot know that a call which never returns has written to this memory.
  asm volatile("" : : "r"(&report), "r"(launch.arguments), "r"(launch.environment) : "memory");
  return sys::outcome("vfork", pid);
}

}  // namespace

Error become(const Launch& launch) {
  if (launch.own_group) TRY(SYS(setpgid, 0, 0));
  // While SIGTTOU is still blocked. A terminal that has just hung up is no reason not to run.
  if (launch.terminal >= 0) SYS(tcsetpgrp, launch.terminal, ::getpid()).ignore();
  if (launch.probe_stderr >= 0) prepare_probe(launch.probe_stderr);
  if (launch.confinement.surplus != 0) TRY(shed_capabilities(launch.confinement.surplus));
  TRY(set_blocked_signals(0));
  // Last, so that a profile has to allow nothing of podinit's but execve.
  if (!launch.confinement.filter.empty()) TRY(load_filter(launch.confinement.filter));
  return contains(launch.arguments[0], '/') ? execute(launch.arguments[0], launch) : search_and_execute(launch);
}

Result<Spawned> spawn(const Launch& launch) {
  Report report;
  report.listen_pid = own_listen_pid(launch.environment);
  char* const listen_pid = report.listen_pid != nullptr ? *report.listen_pid : nullptr;
  char* const program = launch.arguments[0];
  const Result<> started = start_child(launch, report);
  // The child worked in this very memory.
  launch.arguments[0] = program;
  if (report.listen_pid != nullptr) *report.listen_pid = listen_pid;

  TRY_LET(pid, started);
  if (report.error.code != 0) {
    SYS(waitpid, pid, nullptr, 0).ignore();
    return report.error;
  }
  if (!report.seen && launch.own_group) {
    SYS(setpgid, pid, pid).ignore();  // the group must exist before it is signalled
  }
  return Spawned{pid, report.seen};
}

bool is_exec_failure(Error error) { return Str(error.operation) == "execve"; }

int status_of_failure(Error error) {
  if (!is_exec_failure(error)) return status::refused;
  return error.code == ENOENT || error.code == ENOTDIR ? status::not_found : status::cannot_execute;
}

}  // namespace podinit
