#include "plugin/check/snapshot.h"

#include <algorithm>
#include <span>
#include <sstream>

namespace plugin {
namespace {

constexpr std::size_t most_processes = 1000;
constexpr std::size_t most_argument_bytes = 16384;

std::vector<podinit::Str> sections_of(podinit::Str text) {
  constexpr std::size_t separator_size = 37;  // a UUID and a newline
  std::vector<podinit::Str> sections;
  if (text.find('\n') != separator_size - 1) return sections;
  const podinit::Str separator = podinit::first(text, separator_size);
  while (!text.empty()) {
    text = podinit::skip(text, separator_size);
    sections.push_back(podinit::first(text, text.find(separator)));
    text = podinit::skip(text, sections.back().size());
  }
  return sections;
}

// `files` are as in process_files.
std::optional<Seen> parse_process(std::span<const podinit::Str> files, podinit::Micros now) {
  const std::optional<podinit::ProcStat> stat = podinit::parse_stat(files[0]);
  if (!stat || files[1].empty()) return std::nullopt;
  Seen process;
  static_cast<podinit::ProcStat&>(process) = *stat;
  podinit::apply_status(process, files[1], files[2]);
  process.age = std::max<podinit::Micros>(now - process.started, 0);
  process.shows_masks = !podinit::value_after(files[1], "\nSigCgt:").empty();
  process.hides_wait = process.state != 'R' && files[2].size() <= 1;
  podinit::Str arguments = podinit::first(files[3], most_argument_bytes);
  podinit::classify(process, arguments, false);
  while (!arguments.empty()) process.arguments.emplace_back(podinit::take_until(arguments, '\0'));
  std::istringstream children{std::string(files[4])};
  for (podinit::Pid child = 0; children >> child;) process.child_pids.push_back(child);
  return process;
}

}  // namespace

void Snapshot::add(const std::string& text) {
  const std::vector<podinit::Str> sections = sections_of(text);
  const std::optional<podinit::ProcStat> reader = sections.empty() ? std::nullopt : podinit::parse_stat(sections[0]);
  if (!reader) return;
  for (auto rest = std::span(sections).subspan(1); rest.size() >= process_files.size();
       rest = rest.subspan(process_files.size())) {
    std::optional<Seen> process = parse_process(rest, reader->started);
    is_partial = is_partial || processes.size() == most_processes;
    if (processes.size() == most_processes) break;
    if (process && find(process->pid) == nullptr) processes.push_back(std::move(*process));
  }
  std::ranges::sort(processes, [](const Seen& one, const Seen& other) { return one.is_older_than(other); });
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

}  // namespace plugin
