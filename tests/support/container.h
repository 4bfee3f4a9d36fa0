// A program as PID 1 of fresh PID, mount and network namespaces: a container with no engine.
#pragma once

#include "support/child.h"

namespace support {

class Container : public Child {
 public:
  // `command` becomes PID 1, after the shell commands in `first`.
  explicit Container(const std::string& command, const Setup& setup = {}, const std::string& first = "");

  // As `docker exec`: a session of its own, whose parent is outside.
  [[nodiscard]] Child enter(const std::string& command, const Setup& setup = {}) const;
  Outcome exec(const std::string& command) const;  // NOLINT(modernize-use-nodiscard): often run for its effect
  void await_success(const std::string& command) const;

  // As `eventually`, but fails at once if the container ends first.
  void await_true(const std::string& what, const std::function<bool()>& holds) const;

  // Until podinit has blocked its signals and gone to sleep.
  void await_idle() const;
};

// Runs a container to its end.
Outcome run_as_init(const std::string& command, const std::string& first = "");

// False inside the user namespace that the tests make for themselves, which has one user only.
bool is_real_root();
inline constexpr const char* needs_root = "it needs several users, and so root";

}  // namespace support
