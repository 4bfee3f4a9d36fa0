#include "plugin/check/report.h"

#include <algorithm>
#include <sstream>

namespace plugin {
namespace {

constexpr std::size_t prose_cells = 2;  // the reason and the fix, which come last

std::size_t characters_in(const std::string& text) {
  const auto begins_one = [](unsigned char byte) { return (byte & 0xc0U) != 0x80; };
  return static_cast<std::size_t>(std::ranges::count_if(text, begins_one));
}

Words cells_of(const Finding& finding) {
  const auto or_dash = [](const std::string& text) { return text.empty() ? "-" : text; };
  const std::int64_t seconds = finding.seconds_at_stake();
  return {finding.namespace_name,
          finding.workload,
          finding.container,
          or_dash(finding.first_process),
          word_for(finding.verdict.outcome) + std::string(finding.rests_on_assumption() ? "*" : ""),
          seconds == 0 ? "-" : std::to_string(seconds) + "s",
          finding.verdict.reason,
          finding.verdict.fix};
}

// The first `count` cells of each row, in columns. A cell that is far wider than the rest shifts only its own row.
Words aligned(const std::vector<Words>& rows, std::size_t count) {
  constexpr std::size_t widest = 60;
  Words lines(rows.size());
  for (std::size_t column = 0; column < count; ++column) {
    std::size_t width = 0;
    for (const Words& row : rows) {
      if (characters_in(row[column]) <= widest) width = std::max(width, characters_in(row[column]));
    }
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const std::string& cell = rows[index][column];
      lines[index] += cell + std::string(2 + width - std::min(width, characters_in(cell)), ' ');
    }
  }
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  return lines;
}

std::string indented(const std::string& text, std::size_t width) {
  const std::string margin = "   ";
  std::string lines;
  std::string line = margin;
  std::istringstream words(text);
  for (std::string word; words >> word; line += " " + word) {
    if (line != margin && characters_in(line + word) >= width) lines += std::exchange(line, margin) + "\n";
  }
  return lines + line + "\n";
}

std::ptrdiff_t count_of(const std::vector<Finding>& findings, Outcome outcome) {
  return std::ranges::count(findings, outcome, [](const Finding& finding) { return finding.verdict.outcome; });
}

std::string summary_of(const std::vector<Finding>& findings) {
  Words parts;
  for (const Outcome outcome : {Outcome::hangs, Outcome::may_hang, Outcome::unknown, Outcome::stops}) {
    const std::ptrdiff_t count = count_of(findings, outcome);
    std::string word = word_for(outcome);
    if (count > 1 && word.ends_with('s')) word.pop_back();
    if (count > 0) parts.push_back(std::to_string(count) + " " + word);
  }
  return std::to_string(findings.size()) + (findings.size() == 1 ? " container: " : " containers: ") +
         join(parts, ", ");
}

std::string notes_on(const std::vector<Finding>& findings) {
  std::string notes;
  if (std::ranges::any_of(findings, &Finding::rests_on_assumption)) {
    notes =
        "* The stop signal is assumed: no crane, skopeo or docker could read the image, or the runtime may ignore "
        "lifecycle.stopSignal.\n";
  }
  for (const Finding& finding : findings) {
    if (finding.entrypoint_from.empty()) continue;
    const std::string change = finding.entrypoint_from == finding.image
                                   ? " has gained or lost its args since inject wrote its command"
                                   : " runs " + finding.image + " with the ENTRYPOINT of " + finding.entrypoint_from;
    notes += printable("Container " + finding.container + " of " + finding.workload + change) + ". Run inject again.\n";
  }
  return notes;
}

}  // namespace

void sort_worst_first(std::vector<Finding>& findings) {
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    return std::pair(finding.verdict.outcome, -finding.seconds_at_stake());
  });
}

std::string table_of(const std::vector<Finding>& findings, bool with_namespaces, std::size_t width) {
  if (findings.empty()) return "no running containers\n";
  std::vector<Words> rows{{"NAMESPACE", "WORKLOAD", "CONTAINER", "PID 1", "VERDICT", "AT STAKE", "REASON", "FIX"}};
  for (const Finding& finding : findings) rows.push_back(cells_of(finding));
  for (Words& row : rows) row.erase(row.begin(), row.begin() + (with_namespaces ? 0 : 1));
  Words lines = aligned(rows, rows[0].size());
  const bool fits = std::ranges::all_of(lines, [&](const std::string& line) { return characters_in(line) <= width; });
  if (!fits) lines = aligned(rows, rows[0].size() - prose_cells);
  std::string table = lines[0] + "\n";
  for (std::size_t index = 0; index < findings.size(); ++index) {
    const Verdict& verdict = findings[index].verdict;
    table += lines[index + 1] + "\n";
    if (fits) continue;
    // A command is not wrapped, so that it can be copied.
    const bool is_command = verdict.fix.starts_with("kubectl ");
    table += indented(verdict.reason + (verdict.fix.empty() || is_command ? "" : "; " + verdict.fix), width);
    if (is_command) table += "    " + verdict.fix + "\n";
  }
  return table + "\n" + summary_of(findings) + "\n" + notes_on(findings);
}

std::string json_of(const std::vector<Finding>& findings) {
  using Ordered = nlohmann::ordered_json;
  const auto or_null = [](const std::string& text) { return text.empty() ? Ordered() : Ordered(text); };
  Ordered containers = Ordered::array();
  for (const Finding& finding : findings) {
    containers.push_back({{"namespace", finding.namespace_name},
                          {"workload", finding.workload},
                          {"pod", finding.pod},
                          {"container", finding.container},
                          {"pid1", or_null(finding.first_process)},
                          {"verdict", word_for(finding.verdict.outcome)},
                          {"seconds", finding.seconds_at_stake()},
                          {"reason", finding.verdict.reason},
                          {"mend", or_null(finding.verdict.fix)},
                          {"signal", signal_text(finding.terms.signal)},
                          {"signal_assumed", finding.terms.signal_is_assumed},
                          {"entrypoint_from", or_null(finding.entrypoint_from)}});
  }
  return Ordered{{"containers", containers}}.dump(2, ' ', true) + "\n";
}

}  // namespace plugin
