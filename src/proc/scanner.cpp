#include "proc/scanner.h"

#include "base/text.h"
#include "os/file.h"
#include "os/sys.h"
#include "proc/children.h"

namespace podinit {
namespace {

// These files come whole in one read.
Result<Str> read_entry(int proc, Pid pid, const char* name, std::span<char> buffer) {
  Result<Fd> file = open_file(FixedText<32>("{}/{}", {pid, name}).c_str(), O_RDONLY, proc);
  if (!file) return file.error();
  const Result<> size = SYS(read, file->get(), buffer.data(), buffer.size());
  if (!size) return size.error();
  return Str(buffer.data(), static_cast<std::size_t>(*size));
}

// After `unshare -pf` with no new mount, /proc numbers the processes as another namespace does.
bool shows_own_namespace(int proc, Pid self) {
  std::array<char, 16> link;
  return parse_unsigned(read_link("self", link, proc).value_or(""), never) == self;
}

// How many others it could read, zombies included. It fails where hidepid hides the command, which is not reaped yet.
Result<> list_processes(int proc, ProcessTable& table, Pid command) {
  NumberedEntries entries(proc);
  for (int count = 0;;) {
    const Result<> pid = entries.next();
    if (!pid) return pid;
    if (*pid == NumberedEntries::end) return command == 0 ? Result<>(count) : Error{"/proc", EACCES};
    if (*pid == table.self().pid) continue;
    std::array<char, 1024> buffer;
    const Result<Str> line = read_entry(proc, *pid, "stat", buffer);
    const int code = line.code();
    if (code == ENOENT || code == ESRCH || code == EACCES || code == EPERM) continue;  // gone, or hidden
    if (!line) return line.error();
    ++count;
    if (*pid == command) command = 0;
    if (const auto stat = parse_stat(*line)) table.add(*stat);
  }
}

// By the link's text: stat(2) would follow it, perhaps into a file system that hangs.
Result<Str> read_descriptor(int proc, Arg pid, int fd, std::span<char> buffer) {
  return read_link(FixedText<32>("{}/fd/{}", {pid, fd}).c_str(), buffer, proc);
}

StreamId read_stream(int proc, Arg pid, int fd) {
  std::array<char, 256> buffer;
  return stream_id(*read_descriptor(proc, pid, fd, buffer));
}

// Reading cmdline waits for a lock that the process may hold for long, so it is left alone where it can tell nothing.
bool could_be_shell(int proc, const Process& process) {
  if (may_be_shell(process.name.data())) return true;
  std::array<char, 256> buffer;  // a script goes by a name of its own
  const Result<Str> program = read_link(FixedText<32>("{}/exe", {process.pid}).c_str(), buffer, proc);
  const Str name = base_name(*program);
  return !program || name.find("sh") != Str::npos || name.starts_with("busybox") || name.starts_with("qemu-");
}

void read_details(int proc, Process& process, StreamId own_input) {
  std::array<char, 4096> buffer;
  std::array<char, 64> place;
  const Str status = read_entry(proc, process.pid, "status", buffer).value_or("");
  apply_status(process, process, status, read_entry(proc, process.pid, "wchan", place).value_or(""));
  std::array<char, 256> link;
  const Result<Str> input = read_descriptor(proc, process.pid, STDIN_FILENO, link);
  // On Linux that line is missing only where a long list of groups has filled the buffer.
  if (!status.empty() && status.size() < buffer.size() && status.find("\nSigCgt:") == Str::npos) {
    guess_masks(process, *input, process.parent == nullptr || process.parent->shell != Shell::no);
  }
  process.shell = could_be_shell(proc, process)
                      ? classify_shell(process, read_entry(proc, process.pid, "cmdline", buffer).value_or(""))
                      : Shell::no;
  process.no_permission = SYS(kill, process.pid, 0).code() == EPERM;

  process.streams_hidden = input.code() == EACCES;
  process.input = stream_id(*input);
  if (process.input == own_input) process.input = 0;
  process.outputs = {read_stream(proc, process.pid, STDOUT_FILENO), read_stream(proc, process.pid, STDERR_FILENO)};
}

Result<> scan_proc(ProcessTable& table, Presence presence, Pid command_group) {
  Result<Fd> proc = open_file("/proc");
  if (!proc || !shows_own_namespace(proc->get(), table.self().pid)) return Error{"/proc", ENOENT};
  table.begin();
  const Result<> listed = list_processes(proc->get(), table, presence.command);
  if (!listed) {
    table.abandon();
    return listed;
  }
  table.finish(presence, command_group);
  // With hidepid, those whom podinit cannot see get their turn, through stand-ins, once the rest are gone.
  if (*listed == 0 && find_presence(table.self(), command_group, false).anyone) return Error{"/proc", EACCES};
  const StreamId own_input = read_stream(proc->get(), "self", STDIN_FILENO);
  for (Process& process : table.processes()) {
    // A shell may turn interactive after its signal, and shows no arguments until its exec is complete. For the others,
    // nothing more would be decided by it.
    const bool settled = process.stop >= StopState::signalled && process.shell == Shell::no && !process.executed &&
                         !may_be_shell(process.name.data());
    if (!settled) read_details(proc->get(), process, own_input);
  }
  return {};
}

}  // namespace

bool ProcessScanner::provide_storage(ProcessTable& table) {
  // Less, under a limit on the address space.
  for (std::size_t count = most_processes; storage_.empty() && count >= 64; count /= 32) {
    storage_ = Pages(ProcessTable::storage_size(count));
    if (!storage_.empty()) table.use_storage(storage_.as<std::byte>());
  }
  if (storage_.empty() && !std::exchange(uses_spare_, true)) table.use_storage(spare_);
  return !storage_.empty();
}

void ProcessScanner::scan(ProcessTable& table, Pid command_group, bool command_runs) {
  const Presence presence = find_presence(table.self(), command_group, command_runs);
  // With nobody left, as at the usual end of a run, /proc is never touched.
  if (presence.anyone && table.can_use_proc() && provide_storage(table) && scan_proc(table, presence, command_group)) {
    return;
  }
  table.scan_without_proc(presence);
}

bool ProcessScanner::refresh(Process& process) {
  const Fd proc = open_file("/proc").value_or({});
  std::array<char, 1024> buffer;
  const Result<Str> line = read_entry(proc.get(), process.pid, "stat", buffer);
  if (!line) return line.code() != ENOENT && line.code() != ESRCH;
  const std::optional<ProcStat> stat = parse_stat(*line);
  if (!stat || stat->started != process.started) return false;
  process.update(*stat);
  read_details(proc.get(), process, 0);
  return true;
}

}  // namespace podinit
