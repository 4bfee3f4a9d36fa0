#include "e2e/copies.h"

#include <sstream>

namespace e2e {

using namespace support;

std::string output_of(Child& session) {
  const int status = session.finish();
  REQUIRE_MESSAGE(status == 0, session.output());
  return session.output();
}

void take_defaults_until(Child& terminal, const std::string& text) {
  int answered = 0;
  INFO("the terminal: ", terminal.output());  // evaluated on failure
  eventually("the terminal shows " + text, [&] {
    REQUIRE(terminal.alive());
    for (; answered < terminal.count(question); ++answered) terminal.type("\r");
    return has(terminal.output(), text);
  });
}

std::string notes_in(const std::string& output) {
  std::string notes;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("podinit: ")) notes += line + "\n";
  }
  return notes;
}

std::string copy_named_in(const std::string& output) {
  const std::string mark = "-debug-";
  const std::size_t middle = output.find(mark);
  REQUIRE_MESSAGE(middle != std::string::npos, output);
  const std::size_t start = output.find_last_of(" /\n", middle) + 1;
  return "pod/" + output.substr(start, middle - start + mark.size() + 5);
}

std::string containers_of(const Namespace& space, const std::string& pod) {
  return query(space.kubectl("get -o json " + pod), "[.spec | .initContainers[]?, .containers[] | .name] | sort[]");
}

std::string query(const std::string& command, const std::string& filter) {
  must(command + " >queried");
  return must("jq -j " + shell_quote("[(" + filter + R"() | tostring] | join(" "))") + " queried");
}

}  // namespace e2e
