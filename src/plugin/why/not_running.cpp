#include "plugin/why/not_running.h"

#include "base/strings.h"
#include "plugin/kube/pod.h"

namespace plugin {
namespace {

// "REASON: MESSAGE", or as much of that as there is.
std::string reason_in(const Json& object) {
  Words parts{text_at(object, "/reason"), std::string(podinit::trim(text_at(object, "/message")))};
  std::erase(parts, "");
  return join(parts, ": ");
}

std::string describe_end(const Json& end) {
  const std::string reason = reason_in(end);
  return "exited with status " + at(end, "/exitCode").dump() + (reason.empty() ? "" : " (" + reason + ")");
}

// The kubelet repeats an event for as long as its cause lasts, so the newest is the one that holds.
Json newest_warning(const Json& events) {
  const auto time_of = [](const Json& event) {
    return text_at(event, "/lastTimestamp") + text_at(event, "/eventTime");
  };
  Json newest;
  for (const Json& event : events) {
    if (at(event, "/type") == "Warning" && time_of(event) >= time_of(newest)) newest = event;
  }
  return newest;
}

// The first that has yet to finish or, for a sidecar, to start. Empty if that is the container itself.
std::string init_container_before(const Json& pod, const std::string& container) {
  for (const Json& init : at(pod, "/spec/initContainers")) {
    std::string name = text_at(init, "/name");
    const Json status = status_of(pod, name);
    const bool has_passed =
        init.contains("restartPolicy") ? at(status, "/started") == true : at(status, "/state/terminated/exitCode") == 0;
    if (name == container) break;
    if (!has_passed) return name;
  }
  return "";
}

std::string why_waiting(const Json& pod, const std::string& container, const Json& events) {
  const Json status = status_of(pod, container);
  const std::string waiting = text_at(status, "/state/waiting/reason");
  const Json& last = at(status, "/lastState/terminated");
  if (waiting == "CrashLoopBackOff" && !last.is_null()) return "it keeps failing, and last " + describe_end(last);
  if (!waiting.empty() && waiting != "ContainerCreating" && waiting != "PodInitializing") {
    return reason_in(at(status, "/state/waiting"));
  }
  const std::string before = init_container_before(pod, container);
  if (!before.empty() && at(status_of(pod, before), "/state/waiting/reason") != "PodInitializing") {
    return "it waits for the init container " + before + "; ask about that with -c " + before;
  }
  const Json warning = newest_warning(events);
  return warning.is_null() ? "the kubelet is still preparing it, and has reported no problem" : reason_in(warning);
}

}  // namespace

std::string why_not_running(const Json& pod, const std::string& container, const Json& events) {
  if (!text_at(pod, "/status/reason").empty()) return reason_in(at(pod, "/status"));
  for (const Json& condition : at(pod, "/status/conditions")) {
    if (at(condition, "/type") == "PodScheduled" && at(condition, "/status") == "False") {
      return "the pod has no node: " + reason_in(condition);
    }
  }
  if (at(pod, "/spec/nodeName").is_null()) return "the pod has no node, and no scheduler has taken it up";
  const Json end = at(status_of(pod, container), "/state/terminated");
  return end.is_null() ? why_waiting(pod, container, events) : "it " + describe_end(end);
}

}  // namespace plugin
