// What the tests of holding share.
#pragma once

#include "process/scene.h"

namespace support {

// The first words of a hold's announcement.
inline constexpr const char* held = "held open";
// A command that fails with 3 until the file "mended" exists.
inline constexpr const char* mendable = "sh -c 'echo attempt; [ -e mended ] || exit 3'";

inline Container start_held(const std::string& arguments, const Setup& setup = {}, const std::string& first = "") {
  Container container("podinit " + arguments, setup, first);
  container.await(held);
  container.await_idle();
  return container;
}

// Held after `mendable` has failed.
inline Container start_failed(const std::string& options = "", const Setup& setup = {}) {
  return start_held("--hold failure " + options + " " + mendable, setup);
}

inline Outcome ctl(const Container& container, const std::string& verb) {
  return container.exec("exec podinit ctl " + verb);
}

inline std::string state_of(const Container& container) {
  std::string json = ctl(container, "status --json").output;
  const std::string key = R"("state":")";
  if (!has(json, key)) return json;
  const std::size_t value = json.find(key) + key.size();
  return json.substr(value, json.find('"', value) - value);
}

}  // namespace support
