// How the kubelet will stop a container, from its pod and its image.
#pragma once

#include "base/signals.h"
#include "base/time.h"
#include "plugin/kube/image.h"

namespace plugin {

enum class Hook : std::uint8_t { none, sleep_action, sleep_command, other };

struct StopTerms {
  int signal = SIGTERM;
  bool signal_is_assumed = false;  // the image could not be read, or the runtime may not follow the spec
  int signal_of_image = 0;         // what such a runtime would send, where that is another
  podinit::Micros grace = 30 * podinit::second;
  Hook hook = Hook::none;
  podinit::Micros hook_sleeps = 0;
  bool shares_pids = false;
  Words environment;  // NAME=VALUE, as far as the spec and the image show it

  // From the signal to SIGKILL.
  [[nodiscard]] podinit::Micros time_left() const { return std::max(grace - hook_sleeps, 2 * podinit::second); }
};

// By its digest where the status shows one, since a tag may have moved on.
std::string running_image(const Json& pod, const Json& container);

StopTerms stop_terms_of(const Json& pod, const Json& container, const Image& image);

// "SIGTERM" for 15.
std::string signal_text(int signal);

}  // namespace plugin
