// The podinit in a running container: where it is, and how to call its ctl.
#pragma once

#include "plugin/kube/exec.h"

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

struct Found {
  Podinit podinit;
  bool listens = false;
  bool held = false;
};

std::optional<Found> find_podinit(const Kubectl& kubectl, const std::string& pod, const Json& container);

}  // namespace plugin
