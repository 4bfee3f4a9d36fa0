// The command that kubectl podinit debug holds is the one that the kubelet ran in the original.
#include <map>

#include "e2e/namespace.h"

using namespace support;
using namespace e2e;

namespace {

const std::string awkward =
    R"x('two  words', '', "it's", '"quoted"', '$$', '$$$$', '$(NAME)', '$$(NAME)', '$(UNSET)', '$HOME', '*', 'a\b', --hold, --)x";

void add_printer(const Namespace& space, const std::string& name, const std::string& fields) {
  space.add_pod(name, "restartPolicy: Never, containers: [{name: app, env: [{name: NAME, value: 'a $$ value'}], " +
                          fields + "}]");
}

std::string printed_by(const Namespace& space, const std::string& pod) {
  space.await(pod, "{.status.phase}", "Succeeded");
  return must(space.kubectl("logs " + pod));
}

std::string printed_by_copy(const Namespace& space, const std::string& original) {
  const std::string logs = "-c app " + space.copy_of(original);
  space.await_log(logs, "held open", 2);
  return must(space.kubectl("logs " + logs + " | sed -n '/^\\[/p'"));
}

// Each is a pod's name and its container's fields.
void compare_with_originals(const Namespace& space, const std::map<std::string, std::string>& pods) {
  for (const auto& [name, fields] : pods) add_printer(space, name, fields);
  std::map<std::string, Child> sessions;
  for (const auto& [name, fields] : pods) {
    sessions.emplace(name, space.debug(name + " --keep --exec 'podinit ctl continue'"));
  }
  for (auto& session : sessions) {
    INFO(session.first);
    REQUIRE_MESSAGE(session.second.finish() == 0, session.second.output());
    const std::string expected = printed_by(space, "pod/" + session.first);
    CHECK(expected != "");
    CHECK(printed_by_copy(space, session.first) == expected);
  }
  // Only the copies were to be kept.
  CHECK(occurrences(space.leftovers(), "pod/") == std::ssize(pods));
}

}  // namespace

TEST_CASE("debug finds an image's ENTRYPOINT and CMD with no registry") {
  compare_with_originals(Namespace("images"), {{"entrypoint", "image: 'entrypoint:1'"},
                                               {"cmd", "image: 'cmd:1'"},
                                               {"both", "image: 'both:1'"},
                                               {"relative", "image: 'relative:1'"},
                                               {"path", "image: 'path:1'"}});
}

TEST_CASE("blanks, quotes and dollar signs in a spec reach the command as they do in the original") {
  compare_with_originals(
      Namespace("arguments"),
      {{"command", "image: 'both:1', command: [printf, '[%s]\\n', " + awkward + "], args: [" + awkward + "]"},
       {"after-entrypoint", "image: 'both:1', args: [" + awkward + "]"},
       {"in-place-of-cmd", "image: 'cmd:1', args: [printf, '[%s]\\n', " + awkward + "]"}});
}

TEST_CASE("the banner's command can be pasted, and a COMMAND after -- is taken word for word") {
  const Namespace space("pasted");
  add_printer(space, "app", "image: 'both:1', command: [printf, '[%s]\\n', " + awkward + "]");
  add_printer(space, "other", "image: 'both:1'");
  Child terminal = space.debug("app", {.terminal = true});
  Child given =
      space.debug("other --keep --exec 'podinit ctl continue' -- printf '[%s]\\n' 'a b' '$$' '$(NAME)' -n --");

  await_prompt(terminal);
  const std::string banner = terminal.output();
  const std::size_t start = banner.find("printf ");
  REQUIRE_MESSAGE(start != std::string::npos, banner);
  const std::string pasted = banner.substr(start, banner.find('\r', start) - start);
  std::string answer = ask(terminal, pasted);
  std::erase(answer, '\r');
  CHECK_HAS(answer, printed_by(space, "pod/app"));
  terminal.type("exit 3\r");
  CHECK(terminal.finish() == 3);

  REQUIRE_MESSAGE(given.finish() == 0, given.output());
  CHECK(printed_by_copy(space, "other") == "[a b]\n[$$]\n[$(NAME)]\n[-n]\n[--]\n");
}

TEST_CASE("the shell opens where the image's program is missing, or the image names none") {
  const Namespace space("commandless");
  add_printer(space, "missing", "image: 'both:1', command: [/absent]");
  add_printer(space, "none", "image: 'no-shell:1'");
  Child missing = space.debug("missing", {.terminal = true});
  Child none = space.debug("none", {.terminal = true});
  await_prompt(missing);
  CHECK_HAS(missing.output(), "/absent");
  await_prompt(none);
  CHECK_HAS(none.output(), "-- COMMAND");
  for (Child* terminal : {&missing, &none}) terminal->type("exit\r");
  for (Child* terminal : {&missing, &none}) CHECK(terminal->finish() == 0);
  CHECK(space.leftovers() == "");
}
