#include "plugin/kube/visitor.h"

#include <sstream>

#include "plugin/kube/exec.h"
#include "plugin/kube/pod.h"
#include "plugin/kube/startup.h"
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

const Words plain_shell{"sh"};
const Words shell_of_debug_image{"/podinit-shell", "sh"};

}  // namespace

// Neither the spec nor an older kubelet shows the image's USER.
Visitor::Ids Visitor::likely_ids() const {
  const auto setting = [&](const std::string& field) {
    const Json& own = at(target_, "/securityContext/" + field);
    return own.is_null() ? at(pod_, "/spec/securityContext/" + field) : own;
  };
  const Json shown = at(status_of(pod_, text_at(target_, "/name")), "/user/linux");
  const Json user = shown.is_null() ? setting("runAsUser") : at(shown, "/uid");
  const Json group = shown.is_null() ? setting("runAsGroup") : at(shown, "/gid");
  const long otherwise = setting("runAsNonRoot") == true ? nobody : 0;
  return {user.is_number() ? user.get<long>() : otherwise,
          group.is_number() ? std::optional(group.get<long>()) : std::nullopt};
}

// With the target's own securityContext, it is admitted wherever that is, and the kernel shows it the target's files.
// It ends when its stdin does.
void Visitor::add(const std::string& image, const Ids& ids) {
  name_ = "podinit-" + random_suffix();
  Json container{{"name", name_},
                 {"image", image},
                 {"targetContainerName", at(target_, "/name")},
                 {"stdin", true},
                 {"stdinOnce", true},
                 {"command", shell_ + Words{"-c", "read line || :"}},
                 {"securityContext", at(target_, "/securityContext")}};
  container["securityContext"]["runAsUser"] = ids.user;
  if (ids.group) container["securityContext"]["runAsGroup"] = *ids.group;
  const Json patch{{"spec", {{"ephemeralContainers", Json::array({container})}}}};
  static_cast<void>(
      kubectl_.must("add an ephemeral container to pod " + pod_name_,
                    {"patch", "pod", pod_name_, "--subresource=ephemeralcontainers", "-p", patch.dump()}));
  say("waiting for the ephemeral container " + name_ + ", which stays in the pod's spec");
  await_ephemeral(kubectl_, pod_name_, name_);
}

// The image's name only decides which shell is tried first.
void Visitor::add_with_any_shell(const std::string& image, const Ids& ids) {
  shell_ = image.find("podinit", image.rfind('/') + 1) != std::string::npos ? shell_of_debug_image : plain_shell;
  try {
    add(image, ids);
  } catch (const Failure& failure) {
    if (!lacks_program({.err = failure.what()})) throw;
    shell_ = shell_ == plain_shell ? shell_of_debug_image : plain_shell;
    add(image, ids);
  }
}

void Visitor::end() const {
  static_cast<void>(
      kubectl_.attempt({"attach", "-i", "-q", pod_name_, "-c", name_}, {.input = "\n", .limit = brief_limit}));
}

Visitor::Visitor(const Kubectl& kubectl, const Json& pod, const Json& target, const std::string& image)
    : kubectl_(kubectl), pod_(pod), target_(target), pod_name_(text_at(pod, "/metadata/name")) {
  const std::string id = text_at(status_of(pod, text_at(target, "/name")), "/containerID");
  add_with_any_shell(image, likely_ids());
  const Output output = kubectl.attempt(Words{"exec", pod_name_, "-c", name_, "--"} + shell_ +
                                            Words{"-c", find_target, "sh", id.substr(id.rfind('/') + 1)},
                                        {.limit = brief_limit});
  require_runtime(output, pod_name_);
  std::istringstream found(output.out);
  Ids ids{0, 0};
  Ids own{0, 0};
  if (!(found >> folder_ >> ids.user >> *ids.group >> own.user >> *own.group)) {
    throw Failure("the ephemeral container " + name_ + " does not see the processes of container " +
                  text_at(target, "/name") + " of pod " + pod_name_);
  }
  if (own == ids) return;
  say("the container runs as " + std::to_string(ids.user) + ":" + std::to_string(*ids.group) +
      ", which its spec does not show");
  end();
  add(image, ids);
}

Visitor::~Visitor() {
  try {
    end();
  } catch (...) {  // NOLINT(bugprone-empty-catch): after Ctrl-C it idles until its pod ends
  }
}

}  // namespace plugin
