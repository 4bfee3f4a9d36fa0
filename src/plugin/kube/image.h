// An image's configuration, which a pod's spec does not show, from crane, skopeo or docker.
#pragma once

#include <map>

#include "plugin/kube/kubectl.h"

namespace plugin {

struct Image {
  bool known = false;
  std::string why_unknown;  // in the tools' own words; empty if none is installed
  Words entrypoint;
  Words cmd;
  Words environment;  // NAME=VALUE
  std::string stop_signal;
  std::string os;
  Words local_ids;  // if it is from docker, whose copy may be stale: its id, and NAME@DIGEST for each registry
};

// Asks the three side by side, each for up to `limit`, and takes the first in that order that knows.
Image read_image(const std::string& name, std::chrono::seconds limit);

// Several at a time. Those whose turn comes after `last_start` stay unknown.
std::map<std::string, Image> read_images(const Words& names, std::chrono::seconds limit,
                                         Clock::time_point last_start = Clock::time_point::max());

// Whether it is docker's copy, and the pods run only other images under that name.
bool differs_from_running(const std::string& name, const Image& image, const std::vector<Json>& pods);

// The container's whole command, as a spec would have it. Nothing if that needs the image, which is unknown or has
// none.
std::optional<Words> command_of(const Json& container, const Image& image);

}  // namespace plugin
