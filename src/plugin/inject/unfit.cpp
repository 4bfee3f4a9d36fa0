#include "plugin/inject/unfit.h"

#include <algorithm>
#include <set>
#include <sstream>

#include "plugin/inject/delivery.h"
#include "plugin/kube/pod.h"

namespace plugin {
namespace {

bool is_one_of(const std::string& word, const std::set<std::string_view>& words) { return words.contains(word); }

std::string last_part_of(const std::string& path) { return path.substr(path.rfind('/') + 1); }

bool admits_only_windows(const Json& term) {
  return std::ranges::any_of(at(term, "/matchExpressions"), [](const Json& rule) {
    if (!is_one_of(text_at(rule, "/key"), {"kubernetes.io/os", "beta.kubernetes.io/os"})) return false;
    const Json& values = at(rule, "/values");
    const bool names_linux = std::find(values.begin(), values.end(), "linux") != values.end();
    return at(rule, "/operator") == (names_linux ? "NotIn" : "In");
  });
}

bool is_windows_container(const Json& container) {
  const std::string program = text_at(container, "/command/0");
  return at(container, "/securityContext/windowsOptions/hostProcess") == true || program.find(":\\") == 1 ||
         is_one_of(program, {"cmd.exe", "powershell.exe"});
}

bool is_for_windows(const Json& pod) {
  const Json& spec = at(pod, "/spec");
  for (const char* pointer : {"/os/name", "/nodeSelector/kubernetes.io~1os", "/nodeSelector/beta.kubernetes.io~1os"}) {
    if (at(spec, pointer).is_string()) return at(spec, pointer) == "windows";
  }
  const Json& terms =
      at(spec, "/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms");
  return (!terms.empty() && std::ranges::all_of(terms, admits_only_windows)) ||
         at(spec, "/nodeSelector").contains("node.kubernetes.io/windows-build") ||
         at(spec, "/securityContext/windowsOptions/hostProcess") == true ||
         std::ranges::any_of(containers_of(pod), is_windows_container);
}

bool is_system_init(const std::string& path) {
  return is_one_of(path, {"/init", "/sbin/init", "/usr/sbin/init", "/bin/init", "/usr/bin/init", "/linuxrc"}) ||
         (path.starts_with('/') && path.ends_with("/systemd/systemd")) ||
         (path.find("/s6-overlay") != std::string::npos && path.ends_with("/init")) ||
         is_one_of(last_part_of(path), {"s6-linux-init", "openrc-init", "runit-init"});
}

// Roughly: enough to find a program's name.
std::vector<Words> commands_in_script(const std::string& script) {
  std::string lines;
  for (const char c : script) {
    if (c != '"' && c != '\'') lines += c == ';' || c == '&' || c == '|' ? '\n' : c;
  }
  std::vector<Words> commands;
  std::istringstream stream(lines);
  for (std::string line; std::getline(stream, line);) {
    std::istringstream words(line);
    Words& command = commands.emplace_back();
    for (std::string word; words >> word && !word.starts_with('#');) command.push_back(word);
  }
  return commands;
}

// Any program may be a wrapper that runs its arguments, except those that are known to take files. A bare `init` is
// mostly a subcommand, and counts only where a program's name is due.
std::string system_init_among(const Words& command) {
  bool program_is_due = true;
  for (std::size_t index = 0; index < command.size(); ++index) {
    const std::string& word = command[index];
    const std::string name = last_part_of(word);
    const bool is_value = !program_is_due && command[index - 1].starts_with("--") && command[index - 1] != "--" &&
                          command[index - 1].find('=') == std::string::npos;
    if (is_system_init(word) && !is_value) return word;
    if (!program_is_due) continue;
    if (word == "init" || name == "systemd") return word;
    if (is_one_of(name, {"[", "cat", "cd", "chmod", "chown", "cp", "echo", "find", "ln", "ls", "mkdir", "mv", "rm",
                         "rsync", "tar", "test", "touch"})) {
      break;
    }
    program_is_due = is_one_of(name, {"exec", "env", "busybox", "then", "else"}) || word.starts_with('-') ||
                     word.find('=') != std::string::npos;
  }
  return "";
}

std::string system_init_in(const Words& command) {
  std::vector<Words> commands{command};
  bool after_shell = false;
  for (std::size_t index = 1; index < command.size(); ++index) {
    const std::string& before = command[index - 1];
    after_shell = after_shell || is_one_of(last_part_of(before), {"sh", "ash", "bash", "dash", "ksh", "zsh"});
    if (!after_shell || !before.starts_with('-') || before.starts_with("--") || before.find('c') == std::string::npos) {
      continue;
    }
    std::ranges::move(commands_in_script(command[index]), std::back_inserter(commands));
  }
  for (const Words& words : commands) {
    if (std::string init = system_init_among(words); !init.empty()) return init;
  }
  return "";
}

// What an entrypoint script ends in cannot be seen, but these two leave their marks on the image.
std::string system_init_behind(const std::string& program, const Image& image) {
  if (!program.ends_with(".sh") && last_part_of(program).find("entrypoint") == std::string::npos) return "";
  const auto is_for_s6 = [](const std::string& variable) { return variable.starts_with("S6_"); };
  if (std::ranges::any_of(image.environment, is_for_s6)) return "s6-overlay";
  return is_one_of(image.stop_signal, {"SIGRTMIN+3", "RTMIN+3", "37"}) ? "systemd" : "";
}

bool has_image_trigger(const Json& workload, const Json& container) {
  return std::ranges::any_of(at(workload, "/spec/triggers"), [&](const Json& trigger) {
    const Json& names = at(trigger, "/imageChangeParams/containerNames");
    return std::find(names.begin(), names.end(), at(container, "/name")) != names.end();
  });
}

}  // namespace

std::string why_pod_is_unfit(const Json& workload, const Json& pod) {
  for (const Json* object : {&pod, &workload}) {
    const Json& wish = at(*object, "/metadata/annotations/podinit~1inject");
    if (wish == "false" || wish == false) return "it has the annotation podinit/inject: \"false\"";
  }
  if (is_for_windows(pod)) return "it is a Windows pod";
  for (const Json& volume : at(pod, "/spec/volumes")) {
    const bool is_taken = (at(volume, "/name") == "podinit" && volume.size() > 1 && !volume.contains("emptyDir") &&
                           config_map_of(pod).empty()) ||
                          (at(volume, "/name") == "podinit-hold" && !volume.contains("downwardAPI"));
    if (is_taken) return "it has a volume of its own named " + text_at(volume, "/name");
  }
  return "";
}

std::string why_container_is_unfit(const Json& workload, const Json& container, const std::optional<Words>& command,
                                   const Image& image) {
  const bool runs_entrypoint = at(container, "/command").empty();
  if (runs_entrypoint && has_image_trigger(workload, container)) {
    return "a trigger sets its image, so its ENTRYPOINT may change; give it a `command:`";
  }
  if (!command) return "";
  std::string init = system_init_in(*command);
  if (init.empty() && runs_entrypoint) init = system_init_behind(command->front(), image);
  return init.empty() ? "" : init + " must be PID 1";
}

}  // namespace plugin
