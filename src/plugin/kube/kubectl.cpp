#include "plugin/kube/kubectl.h"

#include <sstream>

namespace plugin {

std::string reason_of(const Output& output) {
  std::string reason;
  std::istringstream lines(output.err);
  for (std::string line; std::getline(lines, line);) {
    const bool is_log = line.size() > 5 && line.find_first_not_of("0123456789", 1) == 5 && line[5] == ' ';  // E0102 …
    if (line.starts_with("error: ")) line.erase(0, line.find(' ') + 1);
    if (!is_log && !line.empty() && !line.starts_with("Warning: ")) reason += (reason.empty() ? "" : " ") + line;
  }
  return reason.empty() ? "exit status " + std::to_string(output.status) : reason;
}

std::string Kubectl::shown(const Words& arguments) const {
  Words words = command(arguments);
  for (std::string& word : words) {
    if (word.starts_with("--token=") || word.starts_with("--password=")) word = word.substr(0, word.find('=')) + "=...";
  }
  return quote(words);
}

std::string Kubectl::shown_in(const std::string& namespace_name, const Words& arguments) const {
  Words flags = options;
  std::erase_if(flags, [](const std::string& flag) { return flag.starts_with("--namespace="); });
  return Kubectl{}.shown(arguments + Words{"-n", namespace_name} + flags);
}

Output Kubectl::attempt(const Words& arguments, const RunOptions& how) const {
  const std::optional<Output> output = run(command(arguments), how);
  if (!output) throw Failure("kubectl is not on PATH; install it, since this plugin works through it");
  return *output;
}

std::string Kubectl::must(const std::string& what, const Words& arguments, const RunOptions& how) const {
  const Output output = attempt(arguments, how);
  if (output.status != 0) throw Failure("cannot " + what + ": " + reason_of(output));
  return output.out;
}

Json Kubectl::get(const std::string& what, const Words& arguments) const {
  return Json::parse(must(what, Words{"get", "-o", "json"} + arguments));
}

Json Kubectl::get_if_possible(const Words& arguments) const {
  const Output output = attempt(Words{"get", "-o", "json"} + arguments);
  return output.status == 0 ? Json::parse(output.out) : Json();
}

}  // namespace plugin
