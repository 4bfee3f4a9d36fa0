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
  const int size = SYS(readlinkat, proc, "self", link.data(), link.size()).value_or(0);
  return parse_unsigned(Str(link.data(), static_cast<std::size_t>(size)), never) == self;
}

Result<> list_processes(int proc, ProcessTable& table) {
  NumberedEntries entries(proc);
  for (;;) {
    const Result<> pid = entries.next();
    if (!pid || *pid == NumberedEntries::end) return pid;
    if (*pid == table.self().pid) continue;
    std::array<char, 1024> buffer;
    const Result<Str> line = read_entry(proc, *pid, "stat", buffer);
    const int code = line.code();
    if (code == ENOENT || code == ESRCH || code == EACCES || code == EPERM) continue;  // gone, or hidden
    if (!line) return line.error();
    if (const auto stat = parse_stat(*line)) table.add(*stat);
  }
}

void inspect(int proc, Process& process, bool every_shell) {
  process.no_permission = SYS(kill, process.pid, 0).code() == EPERM;
  if (!every_shell && !may_be_shell(process.name.data())) return;
  std::array<char, 512> buffer;
  process.shell = classify_shell(process, read_entry(proc, process.pid, "cmdline", buffer).value_or(""));
}

}  // namespace

bool ProcessScanner::provide_storage(ProcessTable& table) {
  for (std::size_t count = most_processes; !table.has_storage() && count > 0; count /= 32) {
    processes_ = Pages::map(2 * count * sizeof(Process)).value_or({});
    groups_ = Pages::map(2 * count * sizeof(Group)).value_or({});
    table.use_storage(processes_.as<Process>(), groups_.as<Group>());
  }
  return table.has_storage();
}

void ProcessScanner::scan(ProcessTable& table, Pid command_group, bool every_shell) {
  table.presence = find_presence(table.self(), command_group);
  table.scan_without_proc();
  if (!table.presence.anyone) return;  // the usual end of a run, which so never touches /proc
  Result<Fd> proc = open_file("/proc");
  if (!proc || !shows_own_namespace(proc->get(), table.self().pid) || !provide_storage(table)) return;
  table.begin();
  if (!list_processes(proc->get(), table)) return table.abandon();
  table.finish();
  for (Process& process : table.processes()) inspect(proc->get(), process, every_shell);
}

}  // namespace podinit
