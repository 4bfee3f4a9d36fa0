#include "proc/container.h"

#include "base/text.h"
#include "os/file.h"
#include "os/sys.h"

namespace podinit {
namespace {

constexpr int most_generations = 256;

// No two mount namespaces share a mount's id. Unlike /proc/PID/ns, this file can be read across users.
std::optional<std::uint64_t> first_mount_id(Arg pid) {
  std::array<char, 16> buffer;
  Str start = read_file(FixedText<32>("/proc/{}/mountinfo", {pid}).c_str(), buffer).value_or("");
  return parse_unsigned(take_word(start), never);
}

}  // namespace

std::optional<ProcStat> read_stat(Pid pid) {
  std::array<char, 1024> buffer;
  return parse_stat(read_file(FixedText<32>("/proc/{}/stat", {pid}).c_str(), buffer).value_or(""));
}

Result<bool> in_this_container(Pid pid) {
  const auto other = first_mount_id(pid);
  if (!other) return Error{"/proc", ENOENT};
  return first_mount_id("self") == other;
}

std::optional<int> generations_up_to(Pid ancestor) {
  Pid above = ::getppid();
  for (int count = 1; above != 0 && count < most_generations; ++count) {
    if (above == ancestor) return count;
    above = read_stat(above).value_or(ProcStat{}).parent_pid;
  }
  return std::nullopt;
}

// The runtime starts the init and each exec session from outside, so all their parents show as 0. The init is oldest.
bool came_by_exec() {
  std::optional<ProcStat> top = read_stat(::getpid());
  for (int count = 0; top && top->parent_pid != 0 && count < most_generations; ++count) {
    top = read_stat(top->parent_pid);
  }
  if (!top || top->pid == 1) return false;
  const Fd proc = open_file("/proc").value_or({});
  NumberedEntries entries(proc.get());
  for (Pid pid = 0; (pid = entries.next().value_or(NumberedEntries::end)) > 0;) {
    const std::optional<ProcStat> other = read_stat(pid);
    if (other && other->parent_pid == 0 && other->is_older_than(*top) && in_this_container(pid).value_or(false)) {
      return true;
    }
  }
  return false;
}

}  // namespace podinit
