#include "plugin/attach/attach.h"

#include <sstream>

#include "plugin/kube/pod.h"
#include "plugin/kube/podinit.h"
#include "plugin/kube/startup.h"
#include "plugin/kube/workload.h"
#include "plugin/util/terminal.h"

namespace plugin {
namespace {

constexpr long nobody = 65534;

// In an ephemeral container, prints the target's folder in /proc, its uid and its gid, and then our own two. $1 is the
// target's id. Its first process is not PID 1 where the pod shares its processes, or has the node's.
constexpr const char* find_target = R"(target=/proc/1
for one in /proc/[0-9] /proc/[0-9][0-9] /proc/[0-9][0-9][0-9]*; do
  while read -r line; do case $line in *"$1"*) target=$one; break 2;; esac; done <"$one/cgroup"
done 2>/dev/null
echo "$target"
for one in "$target" /proc/self; do
  while read -r key id rest; do case $key in Uid: | Gid:) echo "$id";; esac; done <"$one/status"
done)";

struct Ids {
  long user = 0;
  std::optional<long> group;

  bool operator==(const Ids&) const = default;
};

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

// Neither the spec nor an older kubelet shows the image's USER.
Ids likely_ids(const Target& target) {
  const auto setting = [&](const std::string& field) {
    const Json& own = at(target.container, "/securityContext/" + field);
    return own.is_null() ? at(target.pod, "/spec/securityContext/" + field) : own;
  };
  const Json shown = at(target.status(), "/user/linux");
  const Json user = shown.is_null() ? setting("runAsUser") : at(shown, "/uid");
  const Json group = shown.is_null() ? setting("runAsGroup") : at(shown, "/gid");
  const long otherwise = setting("runAsNonRoot") == true ? nobody : 0;
  return {user.is_number() ? user.get<long>() : otherwise,
          group.is_number() ? std::optional(group.get<long>()) : std::nullopt};
}

// With the target's own securityContext, it is admitted wherever that is, and the kernel shows it the target's files.
// It ends when its stdin does.
std::string add_ephemeral(const Target& target, const std::string& image, const Ids& ids) {
  std::string name = "podinit-" + random_suffix();
  Json container{{"name", name},
                 {"image", image},
                 {"targetContainerName", target.name()},
                 {"stdin", true},
                 {"stdinOnce", true},
                 {"command", {"sh", "-c", "read line || :"}},
                 {"securityContext", at(target.container, "/securityContext")}};
  container["securityContext"]["runAsUser"] = ids.user;
  if (ids.group) container["securityContext"]["runAsGroup"] = *ids.group;
  const Json patch{{"spec", {{"ephemeralContainers", Json::array({container})}}}};
  static_cast<void>(target.kubectl.must(
      "add an ephemeral container to pod " + target.pod_name(),
      {"patch", "pod", target.pod_name(), "--subresource=ephemeralcontainers", "-p", patch.dump()}));
  say("waiting for the ephemeral container " + name + ", which stays in the pod's spec");
  await_ephemeral(target.kubectl, target.pod_name(), name);
  return name;
}

void end_ephemeral(const Target& target, const std::string& name) {
  static_cast<void>(target.kubectl.attempt({"attach", "-i", "-q", target.pod_name(), "-c", name},
                                           {.input = "\n", .limit = brief_limit}));
}

int attach_by_ephemeral(const Target& target, const AttachOptions& options) {
  const std::string id = text_at(target.status(), "/containerID");
  Ids ids = likely_ids(target);
  for (bool is_second = false;; is_second = true) {
    const std::string name = add_ephemeral(target, options.image, ids);
    std::istringstream found(
        target.output_in(name, {"sh", "-c", find_target, "sh", id.substr(id.rfind('/') + 1)}).value_or(""));
    std::string folder;
    Ids own{0, 0};
    ids.group = 0;
    if (!(found >> folder >> ids.user >> *ids.group >> own.user >> *own.group)) {
      throw Failure("the ephemeral container " + name + " does not see the processes of " + target.label());
    }
    if (own != ids && !is_second) {
      say("the container runs as " + std::to_string(ids.user) + ":" + std::to_string(*ids.group) +
          ", which its spec does not show");
      end_ephemeral(target, name);
      continue;
    }
    say("attached by the ephemeral container " + name + "; the files of " + target.name() + " are under " + folder +
        "/root");
    const Words shell = Words{"sh", "-c", R"(cd "$0/root"; exec sh "$@")", folder} +
                        (options.script ? Words{"-c", *options.script} : Words{});
    const int status = target.open_in(name, shell, options.script.has_value());
    end_ephemeral(target, name);
    return status;
  }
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
  if (!options.image.empty()) return attach_by_ephemeral(target, options);
  throw Failure(target.label() +
                " has no shell; give --image IMAGE, such as busybox, for an ephemeral container, or use " +
                "kubectl podinit debug " + target.pod_name() + " for a copy");
}

}  // namespace plugin
