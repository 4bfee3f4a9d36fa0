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

InitPlan plan_of_init(const Seen& init, int signal, Words environment) {
  const bool is_ours = init_of(init) == Init::podinit;
  Words arguments = init.arguments;
  if (!is_ours) {
    arguments[0] = init_name_of(init);
    const char* prefix = arguments[0] == "tini" ? "TINI_" : "DUMB_INIT_";
    std::erase_if(environment,
                  [&](const std::string& entry) { return arguments[0] == "catatonit" || !entry.starts_with(prefix); });
  }
  podinit::Config config;
  std::vector<podinit::Str> room(podinit::Config::list_room);
  config.use_storage(room);
  podinit::FixedText<256> error;  // podinit has blanked the secrets in its arguments, which spoils only those options
  podinit::read_config(pointers_to(arguments).data(), pointers_to(environment).data(), config, error);
  const podinit::Micros delay = signal == SIGTERM ? config.stop_delay : 0;
  return {.sends = config.rewritten(signal),
          .to = config.signal_to,
          .pauses = config.pause,
          .is_request = is_ours && (config.stops_on_outside || podinit::has_signal(config.stop_signals, signal)),
          .delay = delay,
          .head_start = config.head_start_within(config.grace.value_or(podinit::never)),
          .drain = config.drain,
          .kills_after = config.grace.value_or(podinit::never)};
}

}  // namespace plugin
