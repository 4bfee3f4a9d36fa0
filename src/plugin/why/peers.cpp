#include "plugin/why/peers.h"

#include <algorithm>
#include <iterator>
#include <regex>
#include <sstream>

#include "base/strings.h"

namespace plugin {
namespace {

std::string namespace_of(const Json& object) { return text_at(object, "/metadata/namespace"); }

// With its namespace, where that is not the pod's.
std::string name_seen_from(const Json& pod, const Json& object) {
  const std::string name = text_at(object, "/metadata/name");
  return namespace_of(object) == namespace_of(pod) ? name : name + " in namespace " + namespace_of(object);
}

// In the pod's namespace first, since many users may list no other.
template <class Test>
Json find_object(const Kubectl& kubectl, const Json& pod, const Words& list, Test test) {
  for (const std::string& where : {"--namespace=" + namespace_of(pod), std::string("--all-namespaces")}) {
    const Json found = kubectl.get_if_possible(list + Words{where});
    for (const Json& object : at(found, "/items")) {
      if (test(object)) return object;
    }
  }
  return {};
}

// "has no ready pods"; empty if that cannot be read. A pod with two addresses is in two slices.
std::string readiness_of(const Kubectl& kubectl, const Json& service) {
  if (at(service, "/spec/type") == "ExternalName") return "stands for " + text_at(service, "/spec/externalName");
  const Json slices =
      kubectl.get_if_possible({"endpointslices", "--namespace=" + namespace_of(service),
                               "--selector=kubernetes.io/service-name=" + text_at(service, "/metadata/name")});
  if (slices.is_null()) return "";
  std::map<std::string, int> by_family;
  int ready = 0;
  for (const Json& slice : at(slices, "/items")) {
    for (const Json& endpoint : at(slice, "/endpoints")) {
      if (at(endpoint, "/conditions/ready") != false) {
        ready = std::max(ready, ++by_family[text_at(slice, "/addressType")]);
      }
    }
  }
  return ready == 0 ? "has no ready pods"
                    : "has " + std::to_string(ready) + (ready == 1 ? " ready pod" : " ready pods");
}

std::string describe_service(const Kubectl& kubectl, const Json& pod, const Json& service, const std::string& port) {
  const bool has_port =
      std::ranges::any_of(at(service, "/spec/ports"), [&](const Json& one) { return at(one, "/port").dump() == port; });
  const std::string state = has_port ? readiness_of(kubectl, service) : "has no port " + port;
  return ", the Service " + name_seen_from(pod, service) + (state.empty() ? "" : ", which " + state);
}

std::string describe_pod(const Json& pod, const Json& peer) {
  const bool is_ready = std::ranges::any_of(at(peer, "/status/conditions"), [](const Json& condition) {
    return at(condition, "/type") == "Ready" && at(condition, "/status") == "True";
  });
  return ", the pod " + name_seen_from(pod, peer) + (is_ready ? ", which is ready" : ", which is not ready");
}

}  // namespace

std::string describe_address(const Kubectl& kubectl, const Json& pod, const std::string& address) {
  std::string host = address.substr(0, address.rfind(':'));
  std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
  if (host.starts_with("127.") || host == "::1") return ", in this pod";
  const Json service = find_object(kubectl, pod, {"services"}, [&](const Json& one) {
    return std::ranges::count(words_at(one, "/spec/clusterIPs"), host) != 0;
  });
  if (!service.is_null()) return describe_service(kubectl, pod, service, address.substr(address.rfind(':') + 1));
  // A pod on the node's network has the node's address, and one that has ended has passed its address on.
  const Json peer = find_object(kubectl, pod, {"pods", "--field-selector=status.podIP=" + host}, [](const Json& one) {
    return at(one, "/spec/hostNetwork") != true && at(one, "/status/phase") != "Succeeded" &&
           at(one, "/status/phase") != "Failed";
  });
  return peer.is_null() ? "" : describe_pod(pod, peer);
}

std::string describe_hosts_in(const Kubectl& kubectl, const Json& pod, const std::string& command) {
  // NAME, NAME.NAMESPACE or NAME.NAMESPACE.svc..., perhaps in an option or a URL, and with a port.
  static const std::regex host(
      R"((?:--[\w-]+=)?(?:[\w+:]+://)?([a-z][a-z0-9-]*)(?:\.([a-z0-9-]+)(\.svc[a-z.]*)?)?(?:[:/].*)?)");
  std::istringstream stream(command);
  const Words words(std::istream_iterator<std::string>(stream), {});
  std::map<std::string, Json> services;
  for (std::size_t index = 1; index < words.size(); ++index) {
    std::smatch parts;
    if (!std::regex_match(words[index], parts, host)) continue;
    const std::string where = parts[2].matched ? parts.str(2) : namespace_of(pod);
    if (!services.contains(where)) services[where] = kubectl.get_if_possible({"services", "--namespace=" + where});
    for (const Json& service : at(services[where], "/items")) {
      if (text_at(service, "/metadata/name") != parts.str(1)) continue;
      const std::string state = readiness_of(kubectl, service);
      return "; the Service " + name_seen_from(pod, service) + " " + (state.empty() ? "exists" : state);
    }
    const bool is_looked_up =
        index + 1 == words.size() && !parts[2].matched && podinit::is_one_of("nslookup getent host", words[0]);
    if ((parts[3].matched || is_looked_up) && !services[where].is_null()) {
      return "; namespace " + where + " has no Service " + parts.str(1);
    }
  }
  return "";
}

}  // namespace plugin
