// Reading pods and their templates: their containers, their owners, and how they do.
#pragma once

#include "plugin/kube/kubectl.h"

namespace plugin {

// Higher for a pod that does worse: 0 if all is well, and -1 if it is being deleted.
int trouble_of(const Json& pod);
// Its owner reference to its controller, or null; and that owner's kind, as kubectl takes it.
Json controller_of(const Json& object);
std::string resource_of(const Json& owner);
// None where the user may not list them.
Json events_of(const Kubectl& kubectl, const Json& pod);

// The JSON pointer to the pod template in a workload of this kind: "" for a Pod, and nothing for other kinds.
std::optional<std::string> template_pointer(const Json& object);

// Init containers first, as they run.
std::vector<Json> containers_of(const Json& pod);
// Fails, and lists the names, if there is no such container.
Json container_named(const Json& pod, const std::string& name);
// Whether it is an init container, and no sidecar.
bool runs_once(const Json& pod, const Json& container);
Json status_of(const Json& pod, const std::string& container);
// The one that fails or hangs; in a healthy pod, kubectl's default.
std::string failing_container(const Json& pod);

std::string annotation_text(const Json& object, const char* key);
// An empty value removes it.
void set_annotation_text(Json& pod, const char* key, const std::string& value);

// What inject has taken from each container's image, as JSON by the container's name.
inline constexpr const char* notes_annotation = "podinit/from-image";
Json notes_of(const Json& pod);
// A container's `args` replace its image's CMD. So what was taken holds only for the same image, and only while the
// container has neither gained nor lost `args`.
bool is_current(const Json& note, const Json& container);

// With the pod's other containers, or with the node.
bool shares_pids(const Json& pod);

bool is_podinit(const std::string& program);
// For words that are to reach the program as they are: Kubernetes expands $(NAME) and $$ in a spec's.
Words escape_for_spec(Words words);

}  // namespace plugin
