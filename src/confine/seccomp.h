// Compiles --seccomp and --seccomp-deny into one filter. libseccomp allocates freely, so this is for a child process.
#pragma once

#include "base/text.h"
#include "config/config.h"
#include "confine/privileges.h"

namespace podinit {

inline constexpr std::size_t longest_filter = 40 << 10;  // a header, and more than the kernel's 4,096 instructions

// Writes what load_filter takes to `out` and returns its size, or says in `error` what is wrong. `warnings` gets lines.
// `bounding` is the command's, for the profile's conditions.
std::size_t compile_filter(const Config& config, CapSet bounding, std::span<char> out, Text& error, Text& warnings);

}  // namespace podinit
