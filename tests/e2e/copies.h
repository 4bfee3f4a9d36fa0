// What the tests of the plugin ask of a session, and of the copy that it has made.
#pragma once

#include <string>

#include "e2e/namespace.h"

namespace e2e {

// How debug's question about a container ends.
inline constexpr const char* question = "[y/N] ";

// Waits for the end of a session, which must have succeeded. Returns its output.
std::string output_of(support::Child& session);
// Presses Enter at each of debug's questions, until the terminal shows `text`.
void take_defaults_until(support::Child& terminal, const std::string& text);
// The lines of `output` that are the plugin's own.
std::string notes_in(const std::string& output);

// "pod/NAME" of the copy that a session's output names.
std::string copy_named_in(const std::string& output);
// The names of a pod's containers and init containers, sorted, with a space between them.
std::string containers_of(const Namespace& space, const std::string& pod);

// What `jq -r FILTER` makes of a command's output, with a space between the results.
std::string query(const std::string& command, const std::string& filter);

}  // namespace e2e
