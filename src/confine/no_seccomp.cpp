// In place of seccomp.cpp, in a build without libseccomp.
#include "confine/seccomp.h"

std::size_t podinit::compile_filter(const Config& config, CapSet /*bounding*/, std::span<char> /*out*/, Text& error,
                                    Text& /*warnings*/) {
  error.format("{}: this podinit was built without libseccomp",
               {config.seccomp.empty() ? "--seccomp-deny" : "--seccomp"});
  return 0;
}
