#include "plugin/debug/annotations.h"

#include <algorithm>

namespace plugin {
namespace {

constexpr const char* istio_injection = "sidecar.istio.io/inject";

// It keeps an injector away from the pod.
bool is_opt_out(const std::string& key, const Json& value) {
  static const std::set<std::string> switches{istio_injection,
                                              "ambient.istio.io/redirection",
                                              "appmesh.k8s.aws/sidecarInjectorWebhook",
                                              "consul.hashicorp.com/connect-inject",
                                              "dapr.io/enabled",
                                              "kuma.io/sidecar-injection",
                                              "linkerd.io/inject",
                                              "podinit/inject",
                                              "vault.hashicorp.com/agent-inject"};
  const bool is_switch = switches.contains(key) || key.starts_with("instrumentation.opentelemetry.io/inject-");
  return is_switch && (value == "false" || value == "disabled");
}

// The copy is to be confined as its original is. The API server refuses a profile for a container that is not there.
bool confines(const std::string& key, const Plan& plan) {
  if (key.starts_with("container.apparmor.security.beta.kubernetes.io/")) {
    return plan.has(key.substr(key.find('/') + 1));
  }
  return key == "io.kubernetes.cri-o.userns-mode" || key == "openshift.io/required-scc";
}

}  // namespace

Json annotations_of(const Plan& plan, Purpose purpose) {
  Json kept = Json::object();
  for (const auto& annotation : at(plan.pod, "/metadata/annotations").items()) {
    const std::string& key = annotation.key();
    const bool suits_copy = confines(key, plan) || std::ranges::count(plan.kept_annotations, key) != 0;
    if (is_opt_out(key, annotation.value()) || (purpose == Purpose::copy && suits_copy)) kept[key] = annotation.value();
  }
  // Istio takes this from an annotation too, where the pod lacks the label.
  if (purpose == Purpose::bare || at(plan.pod, "/metadata/labels/sidecar.istio.io~1inject") == "false") {
    kept[istio_injection] = "false";
  }
  if (purpose == Purpose::copy) kept["kubectl.kubernetes.io/default-container"] = plan.container;
  return kept;
}

}  // namespace plugin
