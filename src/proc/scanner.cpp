// Reads /proc into the table.
#include <sys/stat.h>

#include <algorithm>

#include "base/text.h"
#include "os/children.h"
#include "os/file.h"
#include "os/file_identity.h"
#include "os/pages.h"
#include "os/sys.h"
#include "proc/arguments.h"
#include "proc/table.h"

namespace podinit {
namespace {

using Link = std::array<char, 256>;
using EntryPath = FixedText<48>;

constexpr int most_sockets = 1024;  // of each kind that are looked at

bool is_terminal(Str link) { return link.starts_with("/dev/pts/") || link.starts_with("/dev/tty"); }

std::uint64_t first_number(Str text) { return parse_unsigned(take_word(text), never).value_or(0); }

struct Reader {
  Fd proc = open_file("/proc").value_or({});
  Vector<std::uint64_t> listening_sockets;

  // For the files that come whole in one read.
  Result<Str> read(Arg pid, const char* name, std::span<char> buffer) const {
    TRY_LET(file, open_file(EntryPath("{}/{}", {pid, name}).c_str(), O_RDONLY, proc.get()));
    TRY_LET(size, SYS(read, file.get(), buffer.data(), buffer.size()));
    return Str(buffer.data(), static_cast<std::size_t>(size));
  }
  Str text(Arg pid, const char* name, std::span<char> buffer) const { return read(pid, name, buffer).value_or(""); }
  // By the link's text: stat(2) would follow it, perhaps into a file system that hangs.
  Str link(Arg pid, const char* name, Link& buffer) const {
    return read_link(EntryPath("{}/{}", {pid, name}).c_str(), buffer, proc.get()).value_or("");
  }
  bool is_own(const char* descriptor, Str target) const {
    Link buffer;
    return link("self", descriptor, buffer) == target;
  }
};

void find_listening_sockets(Reader& reader) {
  for (const Str path : {"self/net/tcp", "self/net/tcp6", "self/net/udp", "self/net/udp6"}) {
    const bool is_udp = contains(path, 'u');
    Pieces lines(open_file(path.data(), O_RDONLY, reader.proc.get()).value_or({}), '\n');
    // The kernel lists TCP's listeners first, and there may be any number of connections after them.
    Str line;
    for (int count = 0; count < most_sockets && !(line = lines.next()).empty(); ++count) {
      if (const auto socket = server_socket(line, is_udp)) reader.listening_sockets.push(*socket);
    }
  }
}

bool listens(const Reader& reader, Pid pid) {
  const Fd folder = open_file(EntryPath("{}/fd", {pid}).c_str(), O_RDONLY, reader.proc.get()).value_or({});
  NumberedEntries descriptors(folder.get());
  for (int fd = 0; (fd = descriptors.next().value_or(NumberedEntries::end)) != NumberedEntries::end;) {
    Link buffer;
    Str link = reader.link(pid, EntryPath("fd/{}", {fd}).c_str(), buffer);
    if (!take_prefix(link, "socket:[")) continue;
    if (std::ranges::count(reader.listening_sockets, first_number(take_until(link, ']'))) != 0) return true;
  }
  return false;
}

bool copies_data(const Reader& reader, Pid pid) {
  std::array<Link, 2> links;
  const Str input = reader.link(pid, "fd/0", links[0]);
  const Str output = reader.link(pid, "fd/1", links[1]);
  return (!is_terminal(input) && !reader.is_own("fd/0", input)) ||
         (!is_terminal(output) && output != "/dev/null" && !reader.is_own("fd/1", output));
}

// A script goes by a name of its own, and so is known by its executable.
bool may_run_script(const Facts& process, Str executable) {
  const bool may_be_one = process.threads == 1 && (executable.empty() || executable.find("sh") != Str::npos);
  return may_be_one || executable.starts_with("qemu-") || may_be_shell(executable);
}

void read_program(const Reader& reader, Facts& process) {
  Link link;
  Str name = process.name.data();
  if (!may_be_special(name)) {
    name = base_name(reader.link(process.pid, "exe", link));
    if (!may_run_script(process, name)) return;
  }
  std::array<char, 1024> buffer;
  const Str arguments = read_arguments(reader.proc.get(), process, buffer);
  classify(process, arguments, arguments.ends_with(Str("cat", 4)) && copies_data(reader, process.pid));
  // A shell blocks every signal around vfork. It passes for a process in disk wait until wchan names that call.
  if (process.program == Program::unknown && may_be_shell(name)) process.blocked = 0;
  if (!process.is_script() || process.busy() || (process.caught & ~signal_bit(SIGCHLD)) == 0) return;
  // That line ends with the stack pointer and the program counter.
  Str call = reader.text(process.pid, "syscall", buffer);
  call = first(call, call.rfind(" 0x"));
  process.waits_at = parse_hex(skip(call, call.rfind('x') + 1)).value_or(0);
}

// Root without CAP_SYS_PTRACE can look into another user's process only as that user. Returns the link's target.
Str enter_descriptors(const Reader& reader, const Facts& process, const char* name, Link& buffer,
                      std::optional<FileIdentity>& as_owner) {
  const Str target = reader.link(process.pid, name, buffer);
  if (!target.empty() || process.user == 0) return target;
  as_owner.emplace(process.user, process.user_group);
  return reader.link(process.pid, name, buffer);
}

void read_details(const Reader& reader, Facts& process, bool of_shell) {
  const Pid pid = process.pid;
  std::array<char, 4096> buffer;
  std::array<Link, 2> links;
  process.no_permission = SYS(kill, pid, 0).code() == EPERM;
  const Str status = reader.text(pid, "status", buffer);
  process.user = static_cast<unsigned>(first_number(value_after(status, "\nUid:")));
  process.user_group = static_cast<unsigned>(first_number(value_after(status, "\nGid:")));
  std::optional<FileIdentity> as_owner;
  const Str input = enter_descriptors(reader, process, "fd/0", links[0], as_owner);
  apply_status(process, status, reader.text(pid, "wchan", links[1]));
  // On Linux that line is missing only where a long list of groups has filled the buffer.
  const bool lacks_masks = !status.empty() && status.size() < buffer.size() && status.find("\nSigCgt:") == Str::npos;
  if (lacks_masks) guess_masks(process, input, of_shell);

  process.input = stream_id(input) == 0 || reader.is_own("fd/0", input) ? 0 : stream_id(input);
  struct stat link {};  // its mode is the descriptor's
  process.reads_null =
      input == "/dev/null" &&
      SYS(fstatat, reader.proc.get(), EntryPath("{}/fd/0", {pid}).c_str(), &link, AT_SYMLINK_NOFOLLOW) &&
      (link.st_mode & S_IWUSR) == 0;
  process.listens = !reader.listening_sockets.empty() && listens(reader, pid);
  read_program(reader, process);
}

void read_outputs(const Reader& reader, Facts& process) {
  Link buffer;
  std::optional<FileIdentity> as_owner;
  process.outputs[0] = stream_id(enter_descriptors(reader, process, "fd/1", buffer, as_owner));
  process.outputs[1] = stream_id(reader.link(process.pid, "fd/2", buffer));
}

// After `unshare -pf` with no new mount, /proc numbers the processes as another namespace does.
bool is_own_proc(const Reader& reader, Identity self) {
  std::array<char, 16> buffer;
  return parse_unsigned(read_link("self", buffer, reader.proc.get()).value_or(""), never) == self.pid;
}

bool add_process(const Reader& reader, Pid pid, ProcessTable& table) {
  std::array<char, 1024> buffer;
  const std::optional<ProcStat> stat = parse_stat(reader.text(pid, "stat", buffer));
  return stat && table.by_pid.push({{*stat}});
}

// False where the kernel has no such list.
bool add_children(const Reader& reader, Pid pid, Pid thread, ProcessTable& table) {
  Result<Fd> file = open_file(EntryPath("{}/task/{}/children", {pid, thread}).c_str(), O_RDONLY, reader.proc.get());
  if (!file) return false;
  Pieces children(std::move(file).value_or({}), ' ');
  for (Str child; !(child = children.next()).empty();) {
    add_process(reader, static_cast<Pid>(first_number(child)), table);
  }
  return true;
}

// Costs nothing for the processes outside the tree. False where /proc does not show enough for that.
bool list_command_tree(const Reader& reader, ProcessTable& table) {
  std::array<char, 128> buffer;
  table.last_pid = static_cast<Pid>(first_number(word_at(reader.text(".", "loadavg", buffer), 4)));
  if (table.last_pid == 0 || !add_process(reader, table.presence.command, table)) return false;
  for (std::size_t index = 0; index < table.by_pid.size(); ++index) {
    const Process& parent = table.by_pid[index];
    if (!add_children(reader, parent.pid, parent.pid, table) && index == 0) return false;
    if (parent.threads == 1) continue;
    const Fd folder = open_file(EntryPath("{}/task", {parent.pid}).c_str(), O_RDONLY, reader.proc.get()).value_or({});
    NumberedEntries threads(folder.get());
    for (Pid thread = 0; (thread = threads.next().value_or(NumberedEntries::end)) != NumberedEntries::end;) {
      if (thread != parent.pid) add_children(reader, parent.pid, thread, table);
    }
  }
  // A child whose thread ends meanwhile is listed twice.
  std::ranges::sort(table.by_pid, {}, &Process::pid);
  const auto same = [](const Process& one, const Process& other) { return one.pid == other.pid; };
  const Process* end = std::unique(table.by_pid.begin(), table.by_pid.end(), same);
  table.by_pid.cut_to(static_cast<std::size_t>(end - table.by_pid.begin()));
  return true;
}

Sight list_processes(const Reader& reader, ProcessTable& table, Scope scope) {
  if (!is_own_proc(reader, table.self)) return Sight::none;
  if (scope.command_alone && list_command_tree(reader, table)) return Sight::whole;
  table.begin(table.presence);
  std::array<char, 1024> buffer;
  bool saw_anyone = false;  // a zombie will do
  bool saw_command = table.presence.command == 0;
  NumberedEntries entries(reader.proc.get());
  for (Pid pid = 0; (pid = entries.next().value_or(0)) != NumberedEntries::end;) {
    if (pid == table.self.pid) continue;
    const Result<Str> line = pid != 0 ? reader.read(pid, "stat", buffer) : Error{"/proc", EIO};
    const int code = line.code();
    if (code == ENOENT || code == ESRCH || code == EACCES || code == EPERM) continue;
    if (!line) return Sight::none;
    saw_anyone = true;
    if (pid == table.helper) continue;
    saw_command = saw_command || pid == table.presence.command;
    if (const auto stat = parse_stat(line.value_or(""))) table.by_pid.push({{*stat}});
  }
  return saw_command && (saw_anyone || !find_presence(table.self, 0, false).anyone) ? Sight::whole : Sight::partial;
}

}  // namespace

Presence find_presence(Identity self, Pid command_group, bool command_runs) {
  if (command_runs) return {command_group, command_group, true, true};
  Presence presence;
  presence.children = has_child(0);
  // Once the command is reaped, a process with its pid shows that the group's id has passed to someone else.
  // Outside PID 1, only a child in the group shows that it has not.
  const bool has_members = presence.children && command_group != 0 && !SYS(getpgid, command_group) &&
                           (self.is_init() ? SYS(kill, -command_group, 0).code() != ESRCH : has_child(command_group));
  presence.group = has_members ? command_group : 0;
  // A process from `docker exec` is nobody's child. Only PID 1 may address everyone.
  presence.anyone = presence.children || (self.is_init() && SYS(kill, everyone, 0).code() != ESRCH);
  return presence;
}

void scan_processes(ProcessTable& table, Presence presence, Scope scope) {
  table.begin(presence);
  if (!presence.anyone || table.is_full()) return table.finish(presence.anyone ? Sight::none : Sight::whole);
  Reader reader;
  const Sight sight = list_processes(reader, table, scope);
  if (sight == Sight::none) return table.begin(presence);
  table.link();
  const Pages socket_room = scope.listeners ? Pages(most_sockets * sizeof(std::uint64_t)) : Pages();
  reader.listening_sockets = Vector(socket_room.as<std::uint64_t>());
  if (scope.listeners) find_listening_sockets(reader);
  for (Process* one : table.tree) read_details(reader, *one, one->parent == nullptr || one->parent->is_shell());
  // Where nobody reads a pipe or a file, it does not matter who writes to one.
  if (scope.outputs || std::ranges::any_of(table.tree, &Process::input)) {
    for (Process* one : table.tree) read_outputs(reader, *one);
  }
  table.finish(sight);
}

bool read_again(Facts& child) {
  Reader reader;  // NOLINT(misc-const-correctness): its buffers are left unset
  std::array<char, 1024> buffer;
  const std::optional<ProcStat> stat = parse_stat(reader.text(child.pid, "stat", buffer));
  if (!stat || stat->started != child.started) return false;
  child = {*stat};
  child.origin = Origin::descendant;
  read_details(reader, child, true);
  read_outputs(reader, child);
  return true;
}

}  // namespace podinit
