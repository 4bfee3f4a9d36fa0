// Holds the README and the pages under docs/ to what really happens. A page is named from the top of the source.
#pragma once

#include <string>

namespace e2e {

// The line of the page that begins so, after any prompt.
std::string shown_line(const std::string& page, const std::string& start);

// The block of code whose first line begins so.
std::string shown_block(const std::string& page, const std::string& start);

// Expects `output` to be what the page shows below "$ COMMAND". Numbers and padding may differ, and a line "..." stands
// for any lines.
void check_as_shown(const std::string& page, const std::string& command, const std::string& output);

}  // namespace e2e
