// kubectl-podinit: reads the command line, and runs one of its commands.
#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/status.h"
#include "plugin/attach/attach.h"
#include "plugin/check/check.h"
#include "plugin/ctl/ctl.h"
#include "plugin/debug/debug.h"
#include "plugin/inject/inject.h"
#include "plugin/kube/binaries.h"
#include "plugin/util/terminal.h"
#include "plugin/why/why.h"
#include "version.h"

namespace plugin {
namespace {

using Setter = std::function<void(const std::string&)>;

// kubectl takes -n=shop as -n shop. No value of these options begins with that sign.
CLI::Option* add_value(CLI::App& app, const std::string& names, const Setter& set, const std::string& help) {
  const auto take = [set](const std::string& value) { set(value.starts_with('=') ? value.substr(1) : value); };
  return app.add_option_function<std::string>(names, take, help)->trigger_on_parse();
}

CLI::Option* add_value(CLI::App& app, const std::string& names, std::string& value, const std::string& help) {
  return add_value(app, names, Setter([&value](const std::string& given) { value = given; }), help);
}

void add_kubectl_flags(CLI::App& app, Kubectl& kubectl) {
  const auto pass_on = [&kubectl](const std::string& names) {
    const std::string flag = names.substr(names.find("--")) + "=";
    return [&kubectl, flag](const std::string& value) { kubectl.options.push_back(flag + value); };
  };
  for (const char* names : {"-n,--namespace",
                            "--context",
                            "--kubeconfig",
                            "-s,--server",
                            "-v,--v",
                            "--as",
                            "--as-group",
                            "--as-uid",
                            "--as-user-extra",
                            "--cache-dir",
                            "--certificate-authority",
                            "--client-certificate",
                            "--client-key",
                            "--cluster",
                            "--kuberc",
                            "--password",
                            "--request-timeout",
                            "--tls-server-name",
                            "--token",
                            "--user",
                            "--username"}) {
    add_value(app, names, Setter(pass_on(names)), "")->group("");
  }
  for (const char* name : {"--disable-compression", "--insecure-skip-tls-verify", "--match-server-version"}) {
    app.add_flag_function(name, [set = pass_on(name)](std::int64_t count) { set(count > 0 ? "true" : "false"); })
        ->group("");
  }
}

void add_debug(CLI::App& command, DebugOptions& options) {
  command.add_option("pod", options.target, "POD or TYPE/NAME")->required();
  add_value(command, "-c,--container", options.container, "The container to hold")->type_name("NAME");
  command.add_option("--exec", options.script, "Run this in place of the shell, and exit with its status")
      ->type_name("SCRIPT");
  command.add_option("--with", options.with, "Start this container too")->type_name("NAME")->allow_extra_args(false);
  CLI::Option* all = command.add_flag("--all-containers", options.all_containers, "Start all the other containers too");
  command.add_flag("--one-container", options.one_container, "Do not ask about the other containers")->excludes(all);
  command.add_flag("--writable", options.writable, "Let the copy write to the original's persistent volumes");
  command.add_flag("-y,--yes", options.yes, "With --writable, do not ask though the original runs");
  command.add_option("--keep-annotation", options.kept_annotations, "Let the copy keep this annotation")
      ->type_name("KEY")
      ->allow_extra_args(false);
  command.add_option("--label", options.labels, "Give the copy this label")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  command.add_flag("--keep-labels", options.keep_labels, "Keep every label by which no controller would adopt it");
  command.add_flag("--keep", options.keep, "Do not delete the copy");
  command.add_flag("--dry-run", options.dry_run, "Print the copy, and create nothing");
  command.add_option("--arch", options.architecture, "The node's architecture, if you may not read nodes");
  command.footer("After --, a command to hold in place of the container's own.");
}

void add_attach(CLI::App& command, AttachOptions& options) {
  command.add_option("pod", options.target, "POD or TYPE/NAME")->required();
  add_value(command, "-c,--container", options.container, "The container")->type_name("NAME");
  command.add_option("--image", options.image, "One with sh, for an ephemeral container where there is no other way");
  command.add_option("--exec", options.script, "Run this in place of the shell, and exit with its status")
      ->type_name("SCRIPT");
}

void add_output(CLI::App& command, bool& json) {
  const auto set_format = [&json](const std::string& format) {
    if (format != "json") throw Failure("there is no output format '" + format + "'; give -o json, or no -o");
    json = true;
  };
  add_value(command, "-o,--output", Setter(set_format), "Print JSON in place of text")->type_name("json");
}

void add_why(CLI::App& command, WhyOptions& options) {
  command.add_option("pod", options.target, "POD or TYPE/NAME")->required();
  add_value(command, "-c,--container", options.container, "The container; by default the one that fails or hangs")
      ->type_name("NAME");
  command.add_option("--image", options.image, "An image with sh, for an ephemeral container if the pod's has none");
  add_output(command, options.json);
  command.footer("It only reads /proc, for up to 3 s. The pod needs no podinit.");
}

void add_check(CLI::App& command, CheckOptions& options) {
  CLI::Option* pod = command.add_option("pod", options.target, "POD or TYPE/NAME; by default every workload");
  add_value(command, "-l,--selector", options.selector, "Only pods with these labels")
      ->type_name("SELECTOR")
      ->excludes(pod);
  command.add_flag("-A,--all-namespaces", options.all_namespaces, "Look in every namespace")->excludes(pod);
  add_output(command, options.json);
  command.footer("It sends no signal, and exits 1 if a container hangs.");
}

struct CtlOptions {
  std::string target;
  std::string container;
  Words verb;
  Words flags;
};

void add_ctl(CLI::App& command, CtlOptions& options) {
  command.add_option("pod", options.target, "POD or TYPE/NAME")->required();
  const CLI::Option* verb =
      command
          .add_option(
              "verb", options.verb,
              "why, status, shell [-c SCRIPT | -- COMMAND], ready or live; hold, which stops the command and keeps the "
              "container; in a hold, run, retry, continue or exit CODE")
          ->required();
  const auto set = [&options, verb](const std::string& value) {
    if (!verb->empty() && verb->results().front() == "shell") {
      options.flags = {"-c", value};
    } else {
      options.container = value;
    }
  };
  add_value(command, "-c", Setter(set), "The container; after shell, a script")->type_name("NAME");
  command.add_option("--container", options.container, "The container")->type_name("NAME");
  command.add_flag_callback(
      "--json", [&options] { options.flags = {"--json"}; }, "Print JSON, with why or status");
}

void add_inject(CLI::App& command, InjectOptions& options) {
  CLI::Option* live = command.add_option("workload", options.target, "TYPE/NAME; without it, inject filters manifests");
  add_value(command, "-c,--container", options.container, "The container; by default all")->type_name("NAME");
  add_value(command, "-f,--filename", options.file, "The manifests, as YAML or JSON; by default stdin")
      ->type_name("FILE")
      ->excludes(live);
  CLI::Option* undo = command.add_flag("--undo", options.undo, "Take podinit out again");
  CLI::Option* image =
      command.add_option("--image", options.image, "An image that holds /podinit; a live workload needs none")
          ->excludes(undo);
  command.add_option("--arch", options.architecture, "Keep the pods to nodes of this architecture, such as amd64")
      ->needs(live)
      ->excludes(image);
  command.add_flag("--dry-run", options.dry_run, "Print the changed workload, and change nothing")->needs(live);
}

int run_inject(const Kubectl& kubectl, const InjectOptions& options, const std::string& invoked_as) {
  if (options.target.empty()) return inject_manifests(options), 0;
  const std::filesystem::path plugin = own_path(invoked_as);
  inject_workload(kubectl, options, plugin,
                  [&](const Json& pod, const std::string& container, const std::string& architecture) {
                    return learn_command(kubectl, pod, container, architecture, plugin);
                  });
  return 0;
}

int run_plugin(const Words& words) {
  CLI::App app("Say why a pod is stuck, open a shell in it, and find and fix slow stops.", "kubectl podinit");
  app.set_version_flag("--version", "kubectl-podinit " PODINIT_VERSION);
  app.require_subcommand(1)->fallthrough();
  Kubectl kubectl;
  DebugOptions debugging;
  AttachOptions attaching;
  WhyOptions asking;
  CheckOptions checking;
  CtlOptions control;
  InjectOptions injecting;
  add_kubectl_flags(app, kubectl);
  add_why(*app.add_subcommand("why", "Say what a container is waiting for"), asking);
  add_debug(*app.add_subcommand("debug", "Open a shell in a held copy of a pod"), debugging);
  add_attach(*app.add_subcommand("attach", "Open a shell in a running container"), attaching);
  add_check(*app.add_subcommand("check", "Say which containers will not stop until they are killed"), checking);
  add_ctl(*app.add_subcommand("ctl", "Run a verb in a pod that has podinit"), control);
  add_inject(*app.add_subcommand("inject", "Put podinit into a live workload, or into manifests"), injecting);
  app.footer("Every command takes kubectl's -n, --context, --as and its other connection flags.");

  // What follows -- is another program's, and no business of the parser.
  const auto dashes = std::ranges::find(words, "--");
  try {
    app.parse(Words(std::make_reverse_iterator(dashes), words.rend() - 1));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw Failure(std::string(error.what()) + "; kubectl podinit --help says more");
  }
  if (app.got_subcommand("ctl")) {
    return ctl(kubectl, control.target, control.container, control.verb + control.flags + Words(dashes, words.end()));
  }
  if (app.got_subcommand("debug")) {
    if (dashes != words.end()) debugging.command.assign(dashes + 1, words.end());
    return debug(kubectl, debugging, own_path(words[0]));
  }
  if (app.got_subcommand("inject")) return run_inject(kubectl, injecting, words[0]);
  if (app.got_subcommand("why")) {
    if (dashes != words.end()) throw Failure("why takes no command after --");
    return why(kubectl, asking), 0;
  }
  if (app.got_subcommand("check")) {
    if (dashes != words.end()) throw Failure("check takes no command after --");
    return check(kubectl, checking);
  }
  if (dashes != words.end()) throw Failure("attach takes no command after --; give --exec SCRIPT");
  return attach(kubectl, attaching);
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
