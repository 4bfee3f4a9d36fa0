// kubectl-podinit: reads the command line, and runs one of debug, ctl and inject.
#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/status.h"
#include "plugin/binaries.h"
#include "plugin/ctl.h"
#include "plugin/debug.h"
#include "plugin/inject.h"
#include "version.h"

namespace plugin {
namespace {

CLI::App* add_command(CLI::App& app, Kubectl& kubectl, std::string& container, const char* name, const char* help) {
  CLI::App* command = app.add_subcommand(name, help);
  command->add_option("-c,--container", container, "The container")->type_name("NAME");
  for (const auto& [flags, flag] :
       {std::pair{"-n,--namespace", "--namespace="}, {"--context", "--context="}, {"--kubeconfig", "--kubeconfig="}}) {
    const auto pass_on = [&kubectl, prefix = flag](const std::string& value) {
      kubectl.options.push_back(prefix + value);
    };
    command->add_option_function<std::string>(flags, pass_on, "As for kubectl");
  }
  return command;
}

int run_plugin(const Words& words) {
  CLI::App app("Get a shell in a failing pod, talk to a pod's podinit, or put podinit into manifests.",
               "kubectl podinit");
  app.set_version_flag("--version", "kubectl-podinit " PODINIT_VERSION);
  app.require_subcommand(1);
  Kubectl kubectl;

  DebugOptions options;
  CLI::App* debugging = add_command(app, kubectl, options.container, "debug", "Open a shell in a held copy of a pod");
  debugging->add_option("pod", options.target, "POD or TYPE/NAME")->required();
  debugging->add_option("--exec", options.script, "Run this in place of the shell, and exit with its status")
      ->type_name("SCRIPT");
  debugging->add_flag("--keep", options.keep, "Do not delete the copy");
  debugging->add_flag("--one-container", options.one_container, "Leave the other containers out of the copy");
  debugging->add_flag("--dry-run", options.dry_run, "Print the copy, and create nothing");
  debugging->add_option("--arch", options.architecture, "The node's architecture, if you may not read nodes");
  debugging->footer("After --, a command to hold in place of the container's own.");

  Words verb;
  bool json = false;
  CLI::App* control = add_command(app, kubectl, options.container, "ctl", "Run a verb in a pod that has podinit");
  control->add_option("pod", options.target, "POD or TYPE/NAME")->required();
  control->add_option("verb", verb, "status, shell [-- COMMAND], retry, continue, exit CODE, ready or live")
      ->required();
  control->add_flag("--json", json, "With status");

  InjectOptions injection;
  CLI::App* injecting = add_command(app, kubectl, injection.container, "inject", "Put podinit into manifests");
  injecting->add_option("-f,--filename", injection.file, "YAML or JSON; by default stdin")->type_name("FILE");
  injecting->add_option("--image", injection.image, "An image that holds /podinit")->required();

  // What follows -- is another program's, and no business of the parser.
  const auto dashes = std::ranges::find(words, "--");
  try {
    app.parse(Words(std::make_reverse_iterator(dashes), words.rend() - 1));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw Failure(std::string(error.what()) + "; kubectl podinit --help says more");
  }
  if (*control) {
    return ctl(kubectl, options.target, options.container,
               verb + (json ? Words{"--json"} : Words{}) + Words(dashes, words.end()));
  }
  if (*injecting) return inject(injection), 0;
  if (dashes != words.end()) options.command.assign(dashes + 1, words.end());
  return debug(kubectl, options, own_path(words[0]));
}

}  // namespace
}  // namespace plugin

int main(int count, char** arguments) {
  try {
    return plugin::run_plugin({arguments, arguments + count});
  } catch (const plugin::Interrupted& interrupt) {
    return podinit::status::of_signal(interrupt.signal);
  } catch (const std::exception& failure) {
    plugin::say(failure.what());
    return podinit::status::refused;
  }
}
