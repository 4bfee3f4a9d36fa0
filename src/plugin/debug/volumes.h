// The volumes of a pod: who mounts which, which outlive it, and the Secrets and ConfigMaps that a container needs.
#pragma once

#include <functional>

#include "plugin/debug/plan.h"

namespace plugin {

// Null if the pod has none of that name.
Json volume_named(const Json& pod, const std::string& name);
// The names of those that it mounts, has as devices or reads variables from; and of those that it may write to.
std::set<std::string> volumes_used_by(const Json& container);
std::set<std::string> volumes_written_by(const Json& container);
// The key of its source, such as "hostPath".
std::string kind_of(const Json& volume);

// A kind that is not known to end with the pod counts too.
bool outlives_pod(const Json& volume);
// In the copy: the original's data, and not a stand-in.
bool is_live(const Plan& plan, const std::string& volume);
// Those of the copy's containers, as the original has them.
std::vector<Json> volumes_of_copy(const Plan& plan);
// The volumes through which that container may hand something to the held one.
Words shared_volumes(const Plan& plan, const Json& container);
// Those that the copy could write to while the original runs on them, or may start again at any moment.
Words endangered_volumes(const Plan& plan);

// Calls `visit` with the kind, the name and the reference itself, for each Secret and ConfigMap that `object` names.
// `object` is a volume, or a container's `env` or `envFrom`.
using ReferenceVisitor = std::function<void(const std::string& kind, const std::string& name, Json& reference)>;
void for_each_reference(Json& object, const ReferenceVisitor& visit);

}  // namespace plugin
