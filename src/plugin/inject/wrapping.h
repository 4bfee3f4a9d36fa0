// Putting podinit before one container's command, and taking it away again.
#pragma once

#include <functional>

#include "plugin/kube/image.h"

namespace plugin {

inline constexpr const char* binary_volume = "podinit";
inline constexpr const char* binary_folder = "/.podinit";
inline constexpr const char* hold_volume = "podinit-hold";

// A container as its author wrote it.
struct Unwrapped {
  Json container;
  Words options;  // those that the author has since given to the injected podinit
};

// `note` is what `wrap` returned for this container, or null.
Unwrapped unwrap(const Json& container, const Json& note);

struct Wrapped {
  Json container;
  Json note;  // what was taken from which image
};

// `command` is all that the container runs, with its `args`.
Wrapped wrap(const Unwrapped& original, Words command, const Image& image);

// Removes what matches from the list `key` of `object`, and the list too if that empties it.
void remove_entries(Json& object, const char* key, const std::function<bool(const Json&)>& matches);
// Unless the list has an entry with the same value for `key`.
void add_entry(Json& list, const Json& entry, const char* key = "name");

}  // namespace plugin
