#include "plugin/util/terminal.h"

#include <unistd.h>

#include <iostream>

#include "base/strings.h"
#include "plugin/util/text.h"

namespace plugin {

void say(const std::string& text) {
  std::string line = "podinit: " + text.substr(0, text.find_last_not_of(" \r\n") + 1);
  for (char& c : line) c = podinit::is_control(c) ? ' ' : c;
  std::cerr << printable(line) + "\n";
}

bool can_ask() { return isatty(STDIN_FILENO) == 1 && isatty(STDERR_FILENO) == 1; }

bool user_agrees(const std::string& question) {
  std::cerr << "podinit: " << question << " [y/N] " << std::flush;
  std::string answer;
  std::getline(std::cin, answer);
  std::erase_if(answer, [](char c) { return c == ' ' || c == '\r'; });
  return answer == "y" || answer == "Y" || answer == "yes";
}

}  // namespace plugin
