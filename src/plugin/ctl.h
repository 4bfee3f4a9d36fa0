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

struct Found {
  Podinit podinit;
  bool listens = false;
  bool held = false;
};

std::optional<Found> find_podinit(const Kubectl& kubectl, const std::string& pod, const Json& container);

// Whether `kubectl exec` was not allowed, whatever a command that did run has written; and a failure if so.
bool is_forbidden(const Output& output);
void require_permission(const Output& output, const std::string& pod);
// Those of `kubectl exec` for a shell. A script leaves the terminal to the plugin, so that Ctrl-C ends it.
Words stream_flags(bool is_script);

// `container` may be empty. Returns the verb's status.
int ctl(const Kubectl& kubectl, const std::string& target, const std::string& container, const Words& words);

}  // namespace plugin
