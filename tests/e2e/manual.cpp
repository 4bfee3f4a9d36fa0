#include "e2e/manual.h"

#include <regex>
#include <sstream>

#include "support/child.h"

namespace e2e {
namespace {

using namespace support;

std::string text_of(const std::string& page) { return read_file(std::getenv("TEST_SOURCE") + ("/" + page)); }

std::string steadied(const std::string& text) {
  const std::string plain = std::regex_replace(text, std::regex(R"(\d[\d.]*(ms|s| tries| try)?)"), "0");
  return std::regex_replace(plain, std::regex(" +"), " ");
}

}  // namespace

std::string shown_line(const std::string& page, const std::string& start) {
  std::istringstream lines(text_of(page));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("$ ")) line.erase(0, 2);
    if (line.starts_with(start)) return line;
  }
  FAIL(page, " has no line that begins with ", start);
  return "";
}

std::string shown_block(const std::string& page, const std::string& start) {
  const std::string text = text_of(page);
  const std::size_t at = text.find("\n" + start);
  REQUIRE_MESSAGE(at != std::string::npos, page, " has no block that begins with ", start);
  return text.substr(at + 1, text.find("```", at) - at - 1);
}

void check_as_shown(const std::string& page, const std::string& command, const std::string& output) {
  const std::string text = text_of(page);
  const std::size_t start = text.find("\n$ " + command + "\n");
  REQUIRE_MESSAGE(start != std::string::npos, page, " does not show ", command);
  std::istringstream shown(text.substr(text.find('\n', start + 1) + 1));
  const std::string real = "\n" + steadied(output);
  INFO(page, " shows another output of ", command, " than:\n", output);
  std::size_t at = 0;
  bool may_skip = false;
  for (std::string line; std::getline(shown, line) && !line.starts_with("```") && !line.starts_with("$ ");) {
    if (line != "...") {
      const std::size_t found = real.find("\n" + steadied(line) + "\n", at);
      REQUIRE_MESSAGE((found == at || (may_skip && found != std::string::npos)), line);
      at = found + 1 + steadied(line).size();
    }
    may_skip = line == "...";
  }
  CHECK((may_skip || at + 1 == real.size()));
}

}  // namespace e2e
