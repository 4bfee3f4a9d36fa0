#include "proc/reading.h"

#include "base/text.h"
#include "os/file.h"
#include "os/sys.h"

namespace podinit {
namespace {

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

}  // namespace

Result<Str> read_entry(int proc, Pid pid, const char* name, std::span<char> buffer) {
  Result<Fd> file = open_file(FixedText<32>("{}/{}", {pid, name}).c_str(), O_RDONLY, proc);
  if (!file) return file.error();
  const Result<> size = SYS(read, file->get(), buffer.data(), buffer.size());
  if (!size) return size.error();
  return Str(buffer.data(), static_cast<std::size_t>(*size));
}

void read_details(int proc, Process& process) {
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
  if (process.input != 0 && process.input == read_stream(proc, "self", STDIN_FILENO)) process.input = 0;
  process.outputs = {read_stream(proc, process.pid, STDOUT_FILENO), read_stream(proc, process.pid, STDERR_FILENO)};
}

Result<> add_children(int proc, Pid pid, Pid thread, Vector<ProcStat>& found) {
  Result<Fd> file = open_file(FixedText<48>("{}/task/{}/children", {pid, thread}).c_str(), O_RDONLY, proc);
  if (!file) return file.error();
  std::array<char, 4096> buffer;
  for (Pid child = 0;;) {
    const Result<Str> text = read_all(file->get(), buffer);
    if (!text) return text.error();
    // A blank follows each number, and a number may be cut in two by the buffer's end.
    for (const char c : *text) {
      if (is_digit(c)) child = child * 10 + (c - '0');
      if (!is_digit(c) && !found.push({.pid = std::exchange(child, 0), .parent_pid = pid})) {
        return Error{"/proc", ENOMEM};
      }
    }
    if (text->size() < buffer.size()) return {};
  }
}

}  // namespace podinit
