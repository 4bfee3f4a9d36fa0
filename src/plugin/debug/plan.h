// What debug is to make: the original, and all that the user and the cluster have said about its copy.
#pragma once

#include <map>
#include <set>

#include "plugin/kube/kubectl.h"

namespace plugin {

// What keeps the copy from outranking its original, and from preempting any pod.
struct Rank {
  std::string priority_class;    // empty for the cluster's default
  bool skips_scheduler = false;  // it is bound to the original's node, since only the scheduler preempts
};

struct Plan {
  Json pod;               // the original
  std::string container;  // the one to hold
  std::string name;       // of the copy, and the start of its ConfigMaps' names
  std::string architecture;
  std::set<std::string> added;  // the containers that run beside it
  bool writable = false;
  Json labels = Json::object();
  Json given_labels = Json::object();  // by --label, and so among those
  Words kept_annotations;              // by --keep-annotation
  Rank rank;
  bool may_be_selected = false;                  // by a Service, since the user asked for labels
  std::map<std::string, std::string> stand_ins;  // the volumes that an emptyDir replaces, and why
  Words command;                                 // as a spec has it; empty if it is unknown

  [[nodiscard]] bool has(const std::string& other) const { return other == container || added.contains(other); }
};

}  // namespace plugin
