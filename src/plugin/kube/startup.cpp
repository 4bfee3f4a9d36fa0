#include "plugin/kube/startup.h"

#include <algorithm>
#include <map>
#include <set>

#include "plugin/kube/pod.h"
#include "plugin/util/terminal.h"

namespace plugin {
namespace {

using namespace std::chrono_literals;

struct Obstacle {
  std::string what;
  std::string reason = {};
  std::chrono::seconds patience = 600s;  // some pass by themselves, or with an autoscaler's help
};

bool is_on_its_way(const std::string& waiting) {
  return waiting.empty() || waiting == "ContainerCreating" || waiting == "PodInitializing";
}

Obstacle obstacle_in_events(const Kubectl& kubectl, const Json& pod, Obstacle obstacle) {
  std::set<std::string> pulling;
  std::set<std::string> pulled;
  for (const Json& event : events_of(kubectl, pod)) {
    const std::string reason = text_at(event, "/reason");
    const std::string message = text_at(event, "/message");
    if (reason == "TriggeredScaleUp" && obstacle.what == "a node") return {"a new node", message};
    if (obstacle.what == "a node") continue;
    if (message.find("failed to sync") != std::string::npos) continue;  // a busy kubelet's cache, which catches up
    if (reason == "FailedMount" || reason == "FailedAttachVolume") obstacle = {"its volumes", message, 15s};
    if (reason == "FailedCreatePodSandBox") obstacle = {"its sandbox", message, 30s};
    if (reason == "Pulling") pulling.insert(text_at(event, "/involvedObject/fieldPath"));
    if (reason == "Pulled") pulled.insert(text_at(event, "/involvedObject/fieldPath"));
  }
  // The kubelet turns to the images once the volumes and the sandbox are there. One that it has already is Pulled too.
  if (!std::ranges::includes(pulled, pulling)) return {"its image"};
  return pulled.empty() ? obstacle : Obstacle{""};
}

Obstacle obstacle_of(const Json& pod, const std::string& wanted) {
  if (at(pod, "/status/phase") == "Failed" && !text_at(pod, "/status/message").empty()) {
    return {"its node", text_at(pod, "/status/message"), 0s};
  }
  for (const Json& condition : at(pod, "/status/conditions")) {
    if (condition["type"] == "PodScheduled" && condition["status"] == "False") {
      return {"a node", text_at(condition, "/message"), 15s};
    }
  }
  std::vector<Json> in_order(at(pod, "/spec/initContainers").begin(), at(pod, "/spec/initContainers").end());
  in_order.push_back(container_named(pod, wanted));
  for (const Json& container : in_order) {
    const std::string name = text_at(container, "/name");
    const Json status = status_of(pod, name);
    const std::string waiting = text_at(status, "/state/waiting/reason");
    const Json& ended = at(status, "/state/terminated");
    if (!is_on_its_way(waiting)) {
      return {"container " + name, waiting + ": " + text_at(status, "/state/waiting/message"), 0s};
    }
    if (!ended.is_null() && (name == wanted || ended["exitCode"] != 0)) {
      const std::string advice =
          name == wanted ? "" : "; debug it with -c " + name + ", or leave it out: --with adds only what it names";
      return {"container " + name,
              "it ended with status " + ended["exitCode"].dump() + " " + text_at(ended, "/message") + advice, 0s};
    }
    if (name == wanted) break;
    const bool passed = !ended.is_null() || (container.contains("restartPolicy") && at(status, "/started") == true);
    if (!passed && !at(status, "/state/running").is_null()) return {"the init container " + name};
  }
  return {""};
}

std::string explain(const std::string& what, const std::string& reason) {
  return reason.empty() ? "it has waited 10 minutes for " + what : what + ": " + reason;
}

}  // namespace

Json await_container(const Kubectl& kubectl, const std::string& pod, const std::string& container, Until until) {
  const Clock::time_point began = Clock::now();
  std::map<std::string, Clock::time_point> since;
  for (;; pause_briefly()) {
    const Json object = kubectl.get("read pod " + pod, {"pod", pod});
    Json status = status_of(object, container);
    if (!at(status, until == Until::running ? "/state/running" : "/state/terminated").is_null()) return status;
    Obstacle obstacle = obstacle_of(object, container);
    if ((obstacle.what.empty() || obstacle.what == "a node") && Clock::now() > began + 4s) {
      obstacle = obstacle_in_events(kubectl, object, obstacle);
    }
    const auto [entry, is_news] = since.emplace(obstacle.what, Clock::now());
    const std::string what = obstacle.what.empty() ? "the kubelet" : obstacle.what;
    if (Clock::now() >= entry->second + obstacle.patience) {
      throw Failure("pod " + pod + " cannot start: " + explain(what, obstacle.reason));
    }
    if (is_news && !obstacle.what.empty()) say("pod " + pod + " is waiting for " + what);
  }
}

void await_ephemeral(const Kubectl& kubectl, const std::string& pod, const std::string& container) {
  const Clock::time_point give_up_at = Clock::now() + Obstacle{}.patience;
  for (;; pause_briefly()) {
    const Json state = at(status_of(kubectl.get("read pod " + pod, {"pod", pod}), container), "/state");
    if (state.contains("running")) return;
    const Json& trouble = at(state, state.contains("terminated") ? "/terminated" : "/waiting");
    if (state.contains("terminated") || !is_on_its_way(text_at(trouble, "/reason")) || Clock::now() > give_up_at) {
      throw Failure("container " + container + " cannot start: " + text_at(trouble, "/reason") + ": " +
                    text_at(trouble, "/message"));
    }
  }
}

}  // namespace plugin
