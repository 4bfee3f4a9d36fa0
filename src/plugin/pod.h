// Reading pods and their templates: which pod is meant, and which of its containers.
#pragma once

#include "plugin/kubectl.h"

namespace plugin {

// POD, or of TYPE/NAME the pod that does worst. With `or_template`, one made from the template where there is none.
Json find_pod(const Kubectl& kubectl, const std::string& target, bool or_template);

// The JSON pointer to the pod template in a workload of this kind: "" for a Pod, and nothing for other kinds.
std::optional<std::string> template_pointer(const Json& object);

// Init containers first, as they run.
std::vector<Json> containers_of(const Json& pod);
// Fails, and lists the names, if there is no such container.
Json container_named(const Json& pod, const std::string& name);
Json status_of(const Json& pod, const std::string& container);
// The one that fails or hangs; in a healthy pod, kubectl's default.
std::string failing_container(const Json& pod);

bool is_podinit(const std::string& program);
// For words that are to reach the program as they are: Kubernetes expands $(NAME) and $$ in a spec's.
Words escape_for_spec(Words words);

}  // namespace plugin
