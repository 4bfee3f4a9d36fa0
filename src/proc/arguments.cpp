#include "proc/arguments.h"

#include "base/text.h"
#include "os/file.h"

namespace podinit {
namespace {

Str read_thread_file(int proc, Pid pid, Pid thread, const char* name, std::span<char> buffer) {
  return read_file(FixedText<48>("{}/task/{}/{}", {pid, thread, name}).c_str(), buffer, proc).value_or("");
}

// The state is read again last, since a parent that was in vfork may have moved on before its wchan was read.
bool is_in_disk_wait(int proc, Pid pid, Pid thread) {
  std::array<char, 1024> buffer;
  const auto is_uninterruptible = [&] {
    return parse_stat(read_thread_file(proc, pid, thread, "stat", buffer)).value_or(ProcStat{}).state == 'D';
  };
  return is_uninterruptible() && !waits_in_vfork(read_thread_file(proc, pid, thread, "wchan", buffer)) &&
         is_uninterruptible();
}

bool may_hold_its_memory(int proc, const ProcStat& process) {
  if (process.threads == 1) return process.state == 'D' && is_in_disk_wait(proc, process.pid, process.pid);
  const Fd folder = open_file(FixedText<32>("{}/task", {process.pid}).c_str(), O_RDONLY, proc).value_or({});
  NumberedEntries threads(folder.get());
  for (Pid thread = 0; (thread = threads.next().value_or(NumberedEntries::end)) != NumberedEntries::end;) {
    if (is_in_disk_wait(proc, process.pid, thread)) return true;
  }
  return false;
}

}  // namespace

Str read_arguments(int proc, const ProcStat& process, std::span<char> buffer) {
  if (may_hold_its_memory(proc, process)) return "";
  return read_file(FixedText<32>("{}/cmdline", {process.pid}).c_str(), buffer, proc).value_or("");
}

}  // namespace podinit
