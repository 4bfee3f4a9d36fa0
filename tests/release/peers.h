// Debian's tini, dumb-init and catatonit, and podinit in their place. An init is given as the start of a command line.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>
#include <vector>

#include "process/scene.h"

namespace peers {

inline constexpr std::initializer_list<const char*> names = {"tini", "dumb-init", "catatonit"};

inline std::string real(const std::string& name) {
  support::require_installed("/usr/bin/" + name, name.starts_with("tini") ? "tini" : name);
  return "/usr/bin/" + name;
}

// podinit under that name.
inline std::string stand_in(const std::string& name) {
  if (!std::filesystem::exists(name)) support::must("ln -s $TEST_TOOLS/podinit " + name);
  return "./" + name;
}

// The real init and podinit under its name, both followed by `options`.
inline std::vector<std::string> both(const std::string& name, const std::string& options = "") {
  return {real(name) + " " + options, stand_in(name) + " " + options};
}

// The same, and podinit under its own name.
inline std::vector<std::string> all_three(const std::string& name, const std::string& options = "") {
  std::vector<std::string> inits = both(name, options);
  inits.push_back("podinit " + options);
  return inits;
}

// Each real init, and podinit under each name.
inline std::vector<std::string> everyone() {
  std::vector<std::string> inits{"podinit"};
  for (const char* name : names) inits.insert(inits.end(), {real(name), stand_in(name)});
  return inits;
}

inline support::Outcome run_under(const std::string& init, const std::string& script) {
  return support::run_as_init(init + " -- " + support::sh(script));
}

// Starts `script` under the init as PID 1, and waits until that many lines have said "ready".
inline support::Container start_under(const std::string& init, const std::string& script, int ready = 1,
                                      const support::Setup& setup = {}) {
  support::Container container(init + " -- " + support::sh(script), setup);
  container.await("ready", ready);
  return container;
}

}  // namespace peers
