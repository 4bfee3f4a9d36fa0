#include "plugin/check/inits.h"

#include "config/command_line.h"

namespace plugin {
namespace {

// Empty for any other program. Releases are often named NAME-ARCH, and a renamed process keeps its arguments.
std::string init_name_of(const Seen& process) {
  const std::string program = process.arguments.empty() ? "" : process.arguments[0];
  const std::string name(podinit::base_name(program));
  if (name == "docker-init") return "tini";
  if (name == "podman-init") return "catatonit";
  for (std::string known : {"podinit", "tini", "dumb-init", "catatonit"}) {
    if (name == known || name.starts_with(known + "_")) return known;
    if (name.starts_with(known + "-") && name != "podinit-shell") return known;
  }
  return "";
}

std::vector<char*> pointers_to(Words& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Init init_of(const Seen& process) {
  const std::string name = init_name_of(process);
  if (name.empty()) return Init::none;
  // podinit may run under their names. But tini ignores SIGTTIN, dumb-init has handlers, and catatonit spares SIGSEGV.
  const bool is_other = podinit::has_signal(process.ignored, SIGTTIN) || process.caught != 0 ||
                        podinit::has_signal(process.blocked, SIGTERM) != podinit::has_signal(process.blocked, SIGSEGV);
  return name != "podinit" && is_other ? Init::forwarder : Init::podinit;
}

InitOptions::InitOptions(const Seen& init, const Words& from_spec)
    : arguments_(init.arguments),
      environment_(init.environment.value_or(from_spec)),
      room_(podinit::Config::list_room) {
  if (init_of(init) != Init::podinit) {
    const std::string name = arguments_[0] = init_name_of(init);
    const char* prefix = name == "tini" ? "TINI_" : "DUMB_INIT_";
    std::erase_if(environment_,
                  [&](const std::string& entry) { return name == "catatonit" || !entry.starts_with(prefix); });
  }
  argument_pointers_ = pointers_to(arguments_);
  config.use_storage(room_);
  podinit::FixedText<256> error;  // podinit has blanked the secrets in its arguments, which spoils only those options
  podinit::read_config(argument_pointers_.data(), pointers_to(environment_).data(), config, error);
}

}  // namespace plugin
