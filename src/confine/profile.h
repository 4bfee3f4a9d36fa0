// A seccomp profile in the OCI, Docker or Podman dialect, read as runc and those engines read it.
#pragma once

#include "confine/json.h"

namespace podinit {

// The kernel's SECCOMP_RET_* values, which are libseccomp's too.
using FilterAction = std::uint32_t;

struct Comparison {
  enum Op : std::uint8_t { ne = 1, lt, le, eq, ge, gt, masked_eq };  // numbered as libseccomp's

  unsigned index = 0;
  Op op = eq;
  std::uint64_t value = 0;
  std::uint64_t value_two = 0;
};

// Knows the machine, and takes the rules that apply on it.
class ProfileCompiler {
 public:
  struct Machine {
    Str architecture;  // X86_64, as in SCMP_ARCH_X86_64
    Str alias;         // amd64, as in conditions
    Str kernel;        // its release
  };

  [[nodiscard]] virtual Machine machine() const = 0;
  // Whether the command's bounding set has this one.
  [[nodiscard]] virtual bool has_capability(const char* name) const = 0;

  // In this order. Each returns 0 or an errno.
  virtual int begin(FilterAction fallback, unsigned flags) = 0;
  virtual int add_architecture(Str name) = 0;
  virtual int add_rule(const char* call, FilterAction action, std::span<const Comparison> comparisons) = 0;

 protected:
  ~ProfileCompiler() = default;
};

// Any fault is left with `json`.
void read_profile(Json& json, ProfileCompiler& compiler);

}  // namespace podinit
