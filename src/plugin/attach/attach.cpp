#include "plugin/attach/attach.h"

#include "plugin/kube/pod.h"
#include "plugin/kube/podinit.h"
#include "plugin/kube/visitor.h"
#include "plugin/kube/workload.h"
#include "plugin/util/terminal.h"

namespace plugin {
namespace {

// Takes on the variables of the process whose folder is $1, except those that belong to the other image's programs, and
// then runs the rest of its arguments. The target's files lie outside this container's mounts, where getcwd fails. So
// the shell starts in that folder of /proc, and its prompt does not call getcwd.
constexpr const char* enter_target = R"sh(cd "$1"
shift
eval "$(tr '\0\n' '\n\1' <environ | sed -e '/^PATH=/d;/^LD_/d;/^ENV=/d;/^PWD=/d;/^TERM=/d' \
  -e '/^[A-Za-z_][A-Za-z0-9_]*=/!d' -e "s/'/'\\\\''/g;s/.*/command export '&'/" | tr '\1' '\n')"
PS1='$PWD \$ ' exec "$@")sh";

struct Target {
  const Kubectl& kubectl;
  Json pod;
  Json container;

  [[nodiscard]] std::string pod_name() const { return text_at(pod, "/metadata/name"); }
  [[nodiscard]] std::string name() const { return text_at(container, "/name"); }
  [[nodiscard]] Json status() const { return status_of(pod, name()); }
  [[nodiscard]] std::string label() const { return "container " + name() + " of pod " + pod_name(); }

  // The command's stdout; nothing if it fails.
  [[nodiscard]] std::optional<std::string> output_in(const std::string& where, const Words& command) const {
    const Output output =
        kubectl.attempt(Words{"exec", pod_name(), "-c", where, "--"} + command, {.limit = brief_limit});
    require_runtime(output, pod_name());
    return output.status == 0 ? std::optional(output.out) : std::nullopt;
  }
  [[nodiscard]] int open_in(const std::string& where, const Words& command, bool is_script) const {
    return run_attached(
        kubectl.command(Words{"exec", pod_name(), "-c", where} + stream_flags(is_script) + Words{"--"} + command));
  }
};

void require_running(const Target& target) {
  const Json status = target.status();
  if (!at(status, "/state/running").is_null()) return;
  std::string why = text_at(status, "/state/waiting/reason") + text_at(status, "/state/terminated/reason");
  if (why.empty()) why = text_at(target.pod, "/status/phase");
  throw Failure(target.label() + " is not running (" + why + "); for a shell in a copy, use kubectl podinit debug " +
                target.pod_name());
}

// Empty if the image has none.
std::string own_shell(const Target& target) {
  for (const char* shell : {"sh", "/bin/sh", "/busybox/sh"}) {
    const auto found = target.output_in(target.name(), {shell, "-c", "command -v bash || :"});
    if (found) return found->empty() ? shell : found->substr(0, found->find('\n'));
  }
  return "";
}

int attach_by_visitor(const Target& target, const AttachOptions& options) {
  const Visitor visitor(target.kubectl, target.pod, target.container, options.image);
  say("attached by the ephemeral container " + visitor.name() + ", in " + visitor.folder() +
      ": root/ has the files of " + target.name() + ", and cwd/ is its working directory");
  const Words command = visitor.shell() + Words{"-c", enter_target, "sh", visitor.folder()} + visitor.shell() +
                        (options.script ? Words{"-c", *options.script} : Words{});
  return target.open_in(visitor.name(), command, options.script.has_value());
}

}  // namespace

int attach(const Kubectl& kubectl, const AttachOptions& options) {
  const Json pod = find_pod(kubectl, options.target, false);
  const Target target{kubectl, pod,
                      container_named(pod, options.container.empty() ? failing_container(pod) : options.container)};
  require_running(target);
  const Words script = options.script ? Words{"-c", *options.script} : Words{};
  if (const std::optional<Found> found = find_podinit(kubectl, target.pod_name(), target.container);
      found && found->listens) {
    say("attached to " + target.label() + " by podinit ctl shell");
    return found->podinit.run(kubectl, Words{"shell"} + script);
  }
  if (const std::string shell = own_shell(target); !shell.empty()) {
    say("attached to " + target.label() + " by its own shell, " + shell);
    return target.open_in(target.name(), Words{shell} + script, options.script.has_value());
  }
  if (!options.image.empty()) return attach_by_visitor(target, options);
  throw Failure(target.label() +
                " has no shell; give --image IMAGE, such as busybox, for an ephemeral container, or use " +
                "kubectl podinit debug " + target.pod_name() + " for a copy");
}

}  // namespace plugin
