#include "proc/scanner.h"

#include <cstdlib>

#include "base/text.h"
#include "os/file.h"
#include "os/sys.h"
#include "proc/children.h"
#include "proc/reading.h"

namespace podinit {
namespace {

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

Result<> add_all_children(int proc, const ProcStat& parent, Vector<ProcStat>& found) {
  if (!parent.has_threads) return add_children(proc, parent.pid, parent.pid, found);
  Result<Fd> folder = open_file(FixedText<32>("{}/task", {parent.pid}).c_str(), O_RDONLY, proc);
  if (!folder) return folder.error();
  NumberedEntries threads(folder->get());
  for (Pid thread = 0; (thread = threads.next().value_or(NumberedEntries::end)) > 0;) {
    TRY(add_children(proc, parent.pid, thread, found));
  }
  return {};
}

// Follows the kernel's lists of children, so that the time does not depend on how many others there are.
// Any surprise, such as a process that ends meanwhile, is a failure.
Result<> list_work(int proc, ProcessTable& table, Pid command) {
  const Pid self = table.self().pid;
  Vector<ProcStat> found(table.scratch());
  TRY(add_children(proc, self, self, found));
  for (std::size_t index = 0; index < found.size(); ++index) {  // NOLINT(modernize-loop-convert): it grows
    ProcStat& one = found[index];
    one.unread = one.parent_pid == self && one.pid != command && SYS(getpgid, one.pid).value_or(0) != command;
    if (one.unread) continue;
    std::array<char, 1024> buffer;
    const Result<Str> line = read_entry(proc, one.pid, "stat", buffer);
    if (!line) return line.error();
    one = parse_stat(*line).value_or(ProcStat{});  // a zombie gets pid 0
    if (one.pid != 0) TRY(add_all_children(proc, one, found));
  }
  std::qsort(found.begin(), found.size(), sizeof(ProcStat), [](const void* a, const void* b) {
    return static_cast<const ProcStat*>(a)->pid - static_cast<const ProcStat*>(b)->pid;
  });
  for (const ProcStat& one : found) {
    if (one.pid != 0) table.add(one);
  }
  return 1;
}

Result<> scan_proc(ProcessTable& table, Presence presence, Pid command_group, Scope scope) {
  Result<Fd> proc = open_file("/proc");
  if (!proc || !shows_own_namespace(proc->get(), table.self().pid)) return Error{"/proc", ENOENT};
  table.begin();
  Result<> listed = scope == Scope::work ? list_work(proc->get(), table, presence.command) : Result<>();
  if (*listed == 0) listed = list_processes(proc->get(), table, presence.command);
  if (!listed) {
    table.abandon();
    return listed;
  }
  table.finish(presence, command_group);
  // With hidepid, those whom podinit cannot see get their turn, through stand-ins, once the rest are gone.
  if (*listed == 0 && find_presence(table.self(), command_group, false).anyone) return Error{"/proc", EACCES};
  for (Process& process : table.processes()) {
    // A shell may turn interactive after its signal, and shows no arguments until its exec is complete. For the others,
    // nothing more would be decided by it.
    const bool settled = process.stop >= StopState::signalled && process.shell == Shell::no && !process.executed &&
                         !may_be_shell(process.name.data());
    if (!settled && !process.unread) read_details(proc->get(), process);
  }
  return {};
}

}  // namespace

Result<> ProcessScanner::prepare(ProcessTable& table) {
  storage_ = Pages(ProcessTable::storage_size(ProcessTable::most_stand_ins));
  table.use_storage(storage_.as<std::byte>());
  return storage_.empty() ? no_memory : Result<>();
}

bool ProcessScanner::provide_storage(ProcessTable& table) {
  // Less, under a limit on the address space.
  for (std::size_t count = most_processes; !has_room_ && count >= 64; count /= 32) {
    Pages larger(ProcessTable::storage_size(count));
    if (larger.empty()) continue;
    storage_ = std::move(larger);
    table.use_storage(storage_.as<std::byte>());
    has_room_ = true;
  }
  return has_room_;
}

void ProcessScanner::scan(ProcessTable& table, Pid command_group, bool command_runs, Scope scope) {
  const Presence presence = find_presence(table.self(), command_group, command_runs);
  // With nobody left, as at the usual end of a run, /proc is never touched.
  if (presence.anyone && table.can_use_proc() && provide_storage(table) &&
      scan_proc(table, presence, command_group, scope)) {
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
  read_details(proc.get(), process);
  return true;
}

}  // namespace podinit
