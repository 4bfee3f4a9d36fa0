// Creates objects in the cluster, and deletes them however the plugin ends. The deleting is left to a process of its
// own, which begins when a pipe from the plugin closes, and so after a SIGKILL too.
#pragma once

#include <sys/types.h>

#include "plugin/kube/kubectl.h"

namespace plugin {

class Cleanup {
 public:
  // `grace` is the longest that a pod may take to stop.
  Cleanup(const Kubectl& kubectl, std::chrono::seconds grace);
  Cleanup(const Cleanup&) = delete;
  Cleanup& operator=(const Cleanup&) = delete;
  ~Cleanup();  // waits until they are gone

  // Returns the object as the cluster has it.
  Json create(const Json& object);
  void keep(const Json& object) const;

 private:
  void tell(char sign, const Json& object) const;

  const Kubectl& kubectl_;
  pid_t deleter_ = 0;
  int pipe_ = -1;
};

}  // namespace plugin
