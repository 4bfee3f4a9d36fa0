// The user's own kubectl, so that every kind of cluster login works.
#pragma once

#include "plugin/util/json.h"
#include "plugin/util/subprocess.h"

namespace plugin {

struct Kubectl {
  Words options;  // kubectl's own flags, each as --NAME=VALUE

  [[nodiscard]] Words command(const Words& arguments) const { return Words{"kubectl"} + options + arguments; }
  // That command for a person to paste, with no secret in it.
  [[nodiscard]] std::string shown(const Words& arguments) const;
  // The same in that namespace, with the flags last, as a plugin needs them.
  [[nodiscard]] std::string shown_in(const std::string& namespace_name, const Words& arguments) const;
  // Fails only if there is no kubectl.
  [[nodiscard]] Output attempt(const Words& arguments, const RunOptions& how = {}) const;
  // Its stdout. Fails with "cannot WHAT: " and kubectl's own reason.
  [[nodiscard]] std::string must(const std::string& what, const Words& arguments, const RunOptions& how = {}) const;
  [[nodiscard]] Json get(const std::string& what, const Words& arguments) const;
  // Null where that is not allowed, or not there.
  [[nodiscard]] Json get_if_possible(const Words& arguments) const;
};

// The reason in a program's stderr, without the log lines that kubectl writes before it.
std::string reason_of(const Output& output);

}  // namespace plugin
