#include "plugin/kube/proc_text.h"

#include <algorithm>
#include <iterator>
#include <sstream>

namespace plugin {
namespace {

using podinit::Str;

constexpr std::size_t most_read = 1000;
constexpr std::size_t most_argument_bytes = 16384;

// Without the last, which is empty unless the answer was cut.
std::vector<Str> sections_of(Str text) {
  constexpr std::size_t separator_size = 37;  // a UUID and a newline
  std::vector<Str> sections;
  if (text.find('\n') != separator_size - 1) return sections;
  const Str separator = podinit::first(text, separator_size);
  while (!text.empty()) {
    text = podinit::skip(text, separator_size);
    sections.push_back(podinit::first(text, text.find(separator)));
    text = podinit::skip(text, sections.back().size());
  }
  sections.pop_back();
  return sections;
}

int number_in(Str digits) { return static_cast<int>(podinit::parse_unsigned(digits, INT32_MAX).value_or(0)); }

// The reader has only just started.
podinit::Micros time_of(Str own_stat) { return podinit::parse_stat(own_stat).value_or(podinit::ProcStat{}).started; }

}  // namespace

std::span<const Str> ProcText::take_watch(std::span<const Str> sections) {
  if (sections.size() < 2 || sections[0] != "watch\n") return sections;
  tables_.began_at = time_of(sections[1]);
  for (sections = sections.subspan(2); sections.size() >= 3 && sections[0] != "now\n"; sections = sections.subspan(3)) {
    earlier_.push_back({.stat = sections[0], .cmdline = sections[2], .status = sections[1]});
  }
  return sections.subspan(std::min<std::size_t>(sections.size(), 1));
}

// A line of ls is "l-wx------ ... /proc/7/fd/1 -> pipe:[99]".
void ProcText::take_lines(Str lines, Answer& answer) {
  Words* environment = nullptr;
  while (!lines.empty()) {
    Str line = podinit::take_until(lines, '\n');
    Str path = podinit::skip(line, line.find(" /proc/"));
    if (line == "partial") {
      is_partial = true;
    } else if (podinit::take_prefix(line, "env ")) {
      environment = &environments[number_in(line)];
    } else if (line.starts_with('l') && podinit::take_prefix(path, " /proc/")) {
      const int pid = number_in(podinit::take_until(path, '/'));
      const int number = number_in(podinit::base_name(podinit::take_until(path, ' ')));
      if (podinit::take_prefix(path, "-> ")) answer.descriptors[pid].push_back({path, number, line[2] == 'w'});
    } else if (environment != nullptr) {
      environment->emplace_back(line);
    }
  }
}

void ProcText::add(const std::string& answer) {
  const auto kept = std::make_shared<Answer>(Answer{answer, {}});
  answers_.push_back(kept);
  const std::vector<Str> sections = sections_of(kept->text);
  std::span<const Str> rest = take_watch(sections);
  if (rest.size() <= shared_files.size() || !podinit::parse_stat(rest[1])) return;
  take_lines(rest[0], *kept);
  tables_.taken_at = time_of(rest[1]);
  std::size_t index = 2;
  for (Str* table : {&tables_.tcp, &tables_.tcp6, &tables_.udp, &tables_.udp6, &tables_.unix_sockets, &tables_.locks,
                     &tables_.resolv_conf}) {
    *table = rest[index++];
  }
  tables_.is_big_endian = rest[index].starts_with("s390");
  for (rest = rest.subspan(index + 1); rest.size() >= process_files.size(); rest = rest.subspan(process_files.size())) {
    const std::optional<podinit::ProcStat> stat = podinit::parse_stat(rest[0]);
    if (!stat || rest[2].empty() || children.contains(stat->pid)) continue;
    if (processes_.size() == most_read) return void(is_partial = true);
    processes_.push_back({rest[0], podinit::first(rest[1], most_argument_bytes), rest[2], rest[3], rest[4],
                          kept->descriptors[stat->pid]});
    std::istringstream pids{std::string(rest[5])};
    children[stat->pid].assign(std::istream_iterator<podinit::Pid>(pids), {});
  }
}

podinit::Capture ProcText::capture() const {
  podinit::Capture capture = tables_;
  capture.processes = processes_;
  capture.earlier = earlier_;
  capture.is_partial = is_partial;
  return capture;
}

}  // namespace plugin
