// Podman with runc, as the reference for what --user and a seccomp profile mean.
#pragma once

#include <string>

namespace confinement {

// Makes ./root, which holds /podinit and /probe and nothing else.
void make_root();
// The output of a container on ./root, which must succeed.
std::string podman_run(const std::string& options, const std::string& command);

}  // namespace confinement
