// kubectl podinit ctl: a verb for the podinit of a pod.
#pragma once

#include "plugin/kubectl.h"

namespace plugin {

struct Podinit {
  std::string pod;
  std::string container;
  std::string path;

  // kubectl's arguments for `podinit ctl WORDS`.
  [[nodiscard]] Words exec(const Words& flags, const Words& words) const {
    return Words{"exec", pod, "-c", container} + flags + Words{"--", path, "ctl"} + words;
  }
  // On the user's terminal, for a shell. Returns the status.
  [[nodiscard]] int run(const Kubectl& kubectl, const Words& words) const;
};

// `container` may be empty. Returns the verb's status.
int ctl(const Kubectl& kubectl, const std::string& target, const std::string& container, const Words& words);

}  // namespace plugin
