// An ephemeral container beside a running one, for an image that has no shell. It sees the target's processes and
// runs as its user. Kubernetes keeps it in the pod's spec for good.
#pragma once

#include "plugin/kube/kubectl.h"

namespace plugin {

class Visitor {
 public:
  // `image` has sh, or is podinit's debug image. Fails if the container cannot be added, or does not see its target.
  Visitor(const Kubectl& kubectl, const Json& pod, const Json& target, const std::string& image);
  Visitor(const Visitor&) = delete;
  Visitor& operator=(const Visitor&) = delete;
  ~Visitor();  // ends it

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Words& shell() const { return shell_; }
  // That of the target's first process, such as /proc/1.
  [[nodiscard]] const std::string& folder() const { return folder_; }

 private:
  struct Ids {
    long user = 0;
    std::optional<long> group;

    bool operator==(const Ids&) const = default;
  };

  [[nodiscard]] Ids likely_ids() const;
  void add(const std::string& image, const Ids& ids);
  void add_with_any_shell(const std::string& image, const Ids& ids);
  void end() const;

  const Kubectl& kubectl_;
  const Json& pod_;
  const Json& target_;
  std::string pod_name_;
  std::string name_;
  Words shell_;
  std::string folder_;
};

}  // namespace plugin
