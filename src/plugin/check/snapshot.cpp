#include "plugin/check/snapshot.h"

#include <algorithm>
#include <set>

#include "proc/table.h"

namespace plugin {
namespace {

using podinit::Str;

std::set<std::string> server_sockets(const podinit::Capture& capture) {
  std::set<std::string> targets;
  for (const Str* table : {&capture.tcp, &capture.tcp6, &capture.udp, &capture.udp6}) {
    const bool is_udp = table == &capture.udp || table == &capture.udp6;
    for (Str lines = *table; !lines.empty();) {
      const std::optional<std::uint64_t> inode = podinit::server_socket(podinit::take_until(lines, '\n'), is_udp);
      if (inode) targets.insert("socket:[" + std::to_string(*inode) + "]");
    }
  }
  return targets;
}

// By the stop's own test.
void mark_foreground(std::vector<Seen>& processes) {
  std::vector<podinit::Process> room(processes.size());
  std::vector<podinit::Process*> tree(processes.size());
  podinit::ProcessTable table{.by_pid = podinit::Vector<podinit::Process>(room),
                              .tree = podinit::Vector<podinit::Process*>(tree)};
  for (const Seen& process : processes) table.by_pid.push({process});
  std::ranges::sort(table.by_pid, {}, &podinit::Process::pid);
  table.link();
  table.finish(podinit::Sight::whole);
  for (Seen& process : processes) process.foreground = table.find(process.pid)->foreground;
}

podinit::Descriptor stream_of(const podinit::ProcessFiles& files, int number) {
  const auto found = std::ranges::find(files.descriptors, number, &podinit::Descriptor::number);
  return found != files.descriptors.end() ? *found : podinit::Descriptor{};
}

}  // namespace

Seen parse_process(const podinit::ProcessFiles& files) {
  Seen process;
  static_cast<podinit::ProcStat&>(process) = podinit::parse_stat(files.stat).value_or(podinit::ProcStat{});
  podinit::apply_status(process, files.status, files.wchan);
  process.shows_masks = !podinit::value_after(files.status, "\nSigCgt:").empty();
  process.shows_streams = !files.descriptors.empty();
  process.hides_wait = process.state != 'R' && files.wchan.size() <= 1;
  const podinit::Descriptor input = stream_of(files, 0);
  process.input = podinit::stream_id(input.target);
  process.reads_null = input.target == "/dev/null" && !input.writes;
  process.outputs = {podinit::stream_id(stream_of(files, 1).target), podinit::stream_id(stream_of(files, 2).target)};
  podinit::classify(process, files.cmdline, false);
  for (Str rest = files.cmdline; !rest.empty();) process.arguments.emplace_back(podinit::take_until(rest, '\0'));
  return process;
}

Snapshot::Snapshot(const ProcText& text)
    : is_partial(text.is_partial), has_shell(text.has_shell), why_unread(text.why_unread) {
  const podinit::Capture capture = text.capture();
  const std::set<std::string> servers = server_sockets(capture);
  taken_at = capture.taken_at;
  shows_ports = !capture.tcp.empty();
  for (const podinit::ProcessFiles& files : capture.processes) {
    Seen& process = processes.emplace_back(parse_process(files));
    process.age = std::max<podinit::Micros>(taken_at - process.started, 0);
    process.listens = std::ranges::any_of(
        files.descriptors, [&](const podinit::Descriptor& one) { return servers.contains(std::string(one.target)); });
    if (text.environments.contains(process.pid)) process.environment = text.environments.at(process.pid);
  }
  std::ranges::sort(processes, [](const Seen& one, const Seen& other) { return one.is_older_than(other); });
  // The container's own stdin is no stream from one process to another.
  std::set<podinit::StreamId> written;
  for (const Seen& process : processes) written.insert(process.outputs.begin(), process.outputs.end());
  for (Seen& process : processes) process.input = written.contains(process.input) ? process.input : 0;
  mark_foreground(processes);
  if (!processes.empty()) why_unread = "its first process is not seen";
}

const Seen* Snapshot::first(bool shares_pids) const {
  if (!shares_pids) return find(1);
  return processes.empty() || is_partial ? nullptr : processes.data();
}

const Seen* Snapshot::find(podinit::Pid pid) const {
  const auto found = std::ranges::find(processes, pid, &Seen::pid);
  return found == processes.end() ? nullptr : &*found;
}

std::vector<const Seen*> Snapshot::children_of(const Seen& parent) const {
  std::vector<const Seen*> children;
  for (const Seen& process : processes) {
    // By age too, so that no answer can make a ring of parents.
    if (process.parent_pid == parent.pid && &process > &parent) children.push_back(&process);
  }
  return children;
}

// NOLINTNEXTLINE(misc-no-recursion): a snapshot's size bounds it
bool Snapshot::only_passes_time(const Seen& process) const {
  bool is_idle = process.is_idler() || process.is_script();
  for (const Seen* child : children_of(process)) is_idle = is_idle && only_passes_time(*child);
  return is_idle;
}

}  // namespace plugin
