#include "why/asking.h"

#include <list>
#include <regex>

namespace support {

std::string program_file(const std::string& name) {
  must("cp \"$TEST_SOURCE\"/tests/why/programs/" + name + " . && chmod a+r " + name);
  return name;
}

Askers::Askers(const Container& container)
    : root_(container.enter("exec setpriv --bounding-set -sys_ptrace --inh-caps -all podinit ctl why")),
      stranger_(container.enter("exec " + as_stranger + "podinit ctl why")) {}

std::string Askers::unless_concluding(const std::string& pattern) {
  for (Child* asker : {&root_, &stranger_}) {
    REQUIRE_MESSAGE(asker->finish() == 0, asker->output());
    const std::string text = std::regex_replace(asker->output(), std::regex(":  +"), ": ");
    if (!std::regex_search(text, std::regex("\n" + pattern + "\n$"))) return text + "is not: " + pattern + "\n";
  }
  return "";
}

void check_conclusions(const std::vector<Scene>& scenes) {
  REQUIRE_MESSAGE(is_real_root(), needs_root);
  std::string wrong;
  INFO(wrong);
  eventually("each conclusion is right", [&] {
    std::list<Askers> all;
    for (const Scene& scene : scenes) all.emplace_back(scene.container);
    wrong.clear();
    for (auto scene = scenes.begin(); Askers & askers : all) wrong += askers.unless_concluding(scene++->conclusion);
    return wrong.empty();
  });
}

}  // namespace support
