#include "plugin/ctl/ctl.h"

#include <algorithm>

#include "plugin/kube/pod.h"
#include "plugin/kube/podinit.h"
#include "plugin/kube/workload.h"

namespace plugin {

int ctl(const Kubectl& kubectl, const std::string& target, const std::string& container, const Words& words) {
  const Json pod = find_pod(kubectl, target, false);
  const std::string name = text_at(pod, "/metadata/name");
  std::vector<Found> found;
  for (const Json& each :
       container.empty() ? containers_of(pod) : std::vector<Json>(1, container_named(pod, container))) {
    if (at(status_of(pod, text_at(each, "/name")), "/state/running").is_null()) continue;
    if (const std::optional<Found> one = find_podinit(kubectl, name, each)) found.push_back(*one);
  }
  if (found.empty()) {
    throw Failure("no running container of pod " + name + (container.empty() ? "" : " named " + container) +
                  " has podinit; if you have just run inject, wait for the new pod; for a shell in a copy, use "
                  "kubectl podinit debug " +
                  name);
  }
  for (const auto better : {&Found::listens, &Found::held}) {
    if (std::ranges::any_of(found, better)) std::erase_if(found, [&](const Found& one) { return !(one.*better); });
  }
  if (found.size() > 1) {
    std::string names;
    for (const Found& one : found) names += (names.empty() ? "" : ", ") + one.podinit.container;
    throw Failure("several containers of pod " + name + " have podinit; choose with -c: " + names);
  }
  // The init container that the user means may have ended just now, and the app may have started.
  const std::string chosen = found[0].podinit.container;
  if (words[0] == "hold" && container.empty() && !runs_once(pod, container_named(pod, chosen))) {
    throw Failure("no init container with podinit is running in pod " + name + "; to stop and hold its container " +
                  chosen + ", give -c " + chosen);
  }
  return found[0].podinit.run(kubectl, words);
}

}  // namespace plugin
