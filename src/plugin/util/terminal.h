// Speaks to the user, on stderr.
#pragma once

#include <string>

namespace plugin {

// One line on stderr, with control characters made harmless.
void say(const std::string& text);
// Whether there is a terminal to ask on.
bool can_ask();
bool user_agrees(const std::string& question);

}  // namespace plugin
