// What the tests of kubectl podinit inject share. They work on files, with a real kubectl and no cluster.
#pragma once

#include "support/child.h"

namespace injecting {

// Makes ./bin, with kubectl and the plugin, and copies chart.yaml here.
void prepare();
// With only those, and whatever the test has put into ./bin, on its PATH.
support::Outcome inject(const std::string& arguments);
// Injects ./in into ./out, which must succeed. Returns what it has said.
std::string inject_in();
// Of all the objects in a file, as kubectl reads them.
std::string query(const std::string& file, const std::string& filter);
// Changes ./out with jq, and makes that ./in.
void edit_for_next_pass(const std::string& filter);

// In JSON. `container` is further fields of the container app, whose image is app:1, each after a comma.
std::string pod(const std::string& container, const std::string& kind = "Pod", const std::string& version = "");
// A stand-in for crane, skopeo or docker.
void install_tool(const std::string& name, const std::string& script);
// From now on crane gives this for every image.
void set_image(const std::string& config, const std::string& os = "linux");

}  // namespace injecting
