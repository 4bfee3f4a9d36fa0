// Lists of words, and text that is safe to show or to paste.
#pragma once

#include <string>
#include <vector>

namespace plugin {

using Words = std::vector<std::string>;

Words operator+(Words left, const Words& right);
std::string join(const Words& words, const std::string& separator);
// Five characters, as Kubernetes adds to a name.
std::string random_suffix();

// With each control character, and each byte that is no UTF-8, written as an escape.
std::string printable(const std::string& text);
// So that it can be pasted into a shell.
std::string quote(const Words& words);

}  // namespace plugin
