// A pod on the real kubelet, removed at the end of the test. The kubelet looks once a second: expect nothing finer.
#pragma once

#include <string>

#include "e2e/engines.h"

namespace e2e {

class Pod {
 public:
  // Applies examples/NAME.yaml as it stands. Its pod is NAME too.
  explicit Pod(std::string name);
  // Runs a shell script once in the example image, with no init of its own. `spec` is JSON to add to the pod's.
  Pod(std::string name, const std::string& script, const std::string& spec = "{}");
  Pod(const Pod&) = delete;
  Pod& operator=(const Pod&) = delete;
  ~Pod();

  // "kubectl VERB pod/NAME REST"
  [[nodiscard]] std::string command(const std::string& verb, const std::string& rest = "") const;
  [[nodiscard]] std::string ctl(const std::string& container, const std::string& words) const;
  [[nodiscard]] std::string logs(const std::string& container) const;
  void await_log(const std::string& container, const std::string& text, int times = 1) const;

  // `path` is a JSONPath below .status.
  [[nodiscard]] std::string status(const std::string& path) const;
  void await_status(const std::string& path, const std::string& value) const;
  void await_ready(bool ready = true) const;

  // Both return the container's exit status. After a deletion, 137 means that the grace period ran out.
  [[nodiscard]] int wait(const std::string& container) const;
  [[nodiscard]] int remove(const std::string& container) const;

 private:
  std::string name_;
};

}  // namespace e2e
