// check's verdicts, from the text of /proc and a pod's spec. tests/e2e holds the common ones against real deletions.
#include <doctest/doctest.h>

#include <sstream>

#include "plugin/check/verdict.h"

using namespace plugin;
using podinit::signal_bit;

namespace {

constexpr podinit::SignalSet term = signal_bit(SIGTERM);
constexpr podinit::SignalSet job_marks = signal_bit(SIGINT) | signal_bit(SIGQUIT);
constexpr int uptime = 100000;
const std::string separator = "01234567-89ab-cdef-0123-456789abcdef\n";

struct Fake {
  Words arguments;
  podinit::SignalSet caught = 0;
  podinit::SignalSet ignored = 0;
  podinit::SignalSet blocked = 0;
  const char* wchan = "do_wait";
  int age = 10;
  int parent = -1;  // by default, the one before it
  int group = 0;    // by default, that of the first after an init
  char state = 'S';
};

std::string stat_of(int pid, const Fake& process) {
  std::ostringstream line;
  line << pid << " (" << process.arguments[0] << ") " << process.state << " "
       << (process.parent < 0 ? pid - 1 : process.parent) << " " << (process.group != 0 ? process.group : 2)
       << " 1 0 0 0 0 0 0 0 0 0 0 0 0 0 1 0 " << (uptime - process.age) * 100 << " 0 0 0 0 0 0 0 0 0 0 0 0 0\n";
  return line.str();
}

std::string answer_for(const std::vector<Fake>& processes, int pid = 1) {
  std::ostringstream text;
  text << separator << separator << stat_of(99, {.arguments = {"cat"}, .age = 0}) << std::hex;
  for (std::size_t file = 1; file < shared_files.size(); ++file) text << separator;
  for (const Fake& process : processes) {
    text << separator << stat_of(pid++, process) << separator << join(process.arguments, {'\0'}) << separator
         << "Name:\tx\nSigBlk:\t" << process.blocked << "\nSigIgn:\t" << process.ignored << "\nSigCgt:\t"
         << process.caught << "\n"
         << separator << process.wchan << separator << separator;
  }
  return text.str() + separator;
}

Snapshot snapshot_of(const std::string& answer) {
  ProcText text;
  text.has_shell = true;
  text.add(answer);
  return Snapshot(text);
}

StopTerms terms_of(const std::string& container, const Image& image = {.known = true}) {
  return stop_terms_of(Json::object(), Json::parse("{" + container + "}"), image);
}

// With 30 s of grace.
std::string outcome_of(const std::vector<Fake>& processes, const StopTerms& terms = {}) {
  return word_for(judge(snapshot_of(answer_for(processes)), terms).outcome);
}

const Fake trap{{"sh", "script"}, term};
const Fake server{{"server"}, term};
const Fake deaf{{"server"}, 0, term};
const Fake plain{{"server"}};
const Fake forever{{"sleep", "infinity"}};

Fake tini(const Words& options = {}) { return {Words{"tini"} + options + Words{"--", "x"}, 0, signal_bit(SIGTTIN)}; }
Fake ours(const Words& options = {}) { return {Words{"podinit"} + options + Words{"--", "x"}}; }

}  // namespace

TEST_CASE("a PID 1 with no handler hangs, unless it may take the signal in another way or end by itself") {
  CHECK(outcome_of({plain}) == "hangs");
  CHECK(outcome_of({{.arguments = {"server"}, .blocked = term}}) == "may hang");
  CHECK(outcome_of({{.arguments = {"server"}, .wchan = "do_sigtimedwait.isra.0"}}) == "may hang");
  CHECK(outcome_of({{.arguments = {"server"}, .wchan = "0"}}) == "may hang");
  CHECK(outcome_of({{.arguments = {"server"}, .wchan = "0", .state = 'R'}}) == "hangs");
  CHECK(outcome_of({{.arguments = {"sh", "script"}, .wchan = "0"}}) == "hangs");
  CHECK(outcome_of({{.arguments = {"sleep", "1h"}, .age = 10}}) == "hangs");
  CHECK(outcome_of({{.arguments = {"sleep", "1h"}, .age = 3590}}) == "may hang");
  CHECK(outcome_of({{.arguments = {"server"}, .caught = term, .state = 'T'}}) == "may hang");
}

TEST_CASE("a handler counts, unless it is one that a runtime always has and that fails in PID 1") {
  CHECK(outcome_of({{{"php8.2", "worker"}, term}}) == "may hang");
  CHECK(outcome_of({{{"php-fpm8.2"}, term}}) == "stops");
  CHECK(outcome_of({tini(), {{"php8.2", "worker"}, term}}) == "stops");
}

TEST_CASE("a trap is stuck for certain only behind an idler that outlasts the grace period") {
  CHECK(outcome_of({trap, forever}) == "hangs");
  CHECK(outcome_of({trap, {{"sleep", "20"}}}) == "stops");
  CHECK(outcome_of({trap, {{"sleep", "60"}}}) == "may hang");
  CHECK(outcome_of({trap, {{"tail", "--pid=7", "-f", "log"}}}) == "may hang");
  CHECK(outcome_of({trap, server}) == "may hang");
  CHECK(outcome_of({tini(), {{"zsh", "script"}, term}, forever}) == "may hang");
  CHECK(outcome_of({{{"mksh", "script"}, term}, {{"sleep", "1"}}}) == "may hang");
  CHECK(outcome_of({trap, {.arguments = forever.arguments, .group = 3}}) == "may hang");
  CHECK(judge(snapshot_of(answer_for({trap})), {}).is_fleeting);
}

TEST_CASE("a trap runs while its script waits for jobs, but may wait for one that does more than pass time") {
  const Fake job{{"server"}, term, job_marks};
  const Fake waiting{.arguments = trap.arguments, .caught = term, .wchan = "sigsuspend"};
  CHECK(outcome_of({waiting, forever}) == "stops");
  CHECK(outcome_of({trap, job}) == "may hang");
  CHECK(outcome_of({waiting, server}) == "may hang");
  CHECK(outcome_of({ours(), waiting, server}) == "may hang");
  CHECK(outcome_of({ours({"-g"}), waiting, server}) == "stops");
  CHECK(outcome_of({trap, {{"server"}, 0, job_marks | term}}) == "may hang");
  CHECK(outcome_of({trap, job, {.arguments = forever.arguments, .parent = 1}}) == "hangs");
}

TEST_CASE("an init's options and variables decide who gets which signal") {
  CHECK(outcome_of({tini(), plain}) == "stops");
  CHECK(outcome_of({tini(), trap, forever}) == "hangs");
  CHECK(outcome_of({tini({"-g"}), trap, forever}) == "stops");
  CHECK(outcome_of({tini(), trap, forever},
                   terms_of(R"("env": [{"name": "TINI_KILL_PROCESS_GROUP", "value": "1"}])")) == "stops");
  CHECK(outcome_of({tini(), trap, forever},
                   terms_of(R"("env": [{"name": "PODINIT_SIGNAL_TO", "value": "group-all"}])")) == "hangs");
  CHECK(outcome_of({{{"dumb-init", "--rewrite", "15:3", "x"}, term}, deaf}) == "stops");
  CHECK(outcome_of({{{"dumb-init", "--rewrite", "15:0", "x"}, term}, server}) == "may hang");
  CHECK(outcome_of({tini()}) == "unknown");
}

TEST_CASE("podinit stops what its rules reach within the grace period") {
  CHECK(outcome_of({ours(), trap, forever}) == "stops");
  CHECK(outcome_of({ours(), trap, {{"sleep", "3"}}}) == "stops");
  CHECK(outcome_of({ours(), trap, server}) == "may hang");
  CHECK(outcome_of({ours(), trap, plain}) == "may hang");
  CHECK(outcome_of({ours({"--head-start", "never"}), trap, server}) == "may hang");
  CHECK(outcome_of({ours({"--signal-to", "child"}), trap, forever}) == "may hang");
  CHECK(outcome_of({ours({"--stop-delay", "30"}), server}) == "may hang");
  CHECK(outcome_of({ours({"--grace", "30"}), deaf}) == "hangs");
  CHECK(outcome_of({ours({"--grace", "20"}), deaf}) == "stops");
  CHECK(outcome_of({ours(), {{"sh", "script"}}, deaf}) == "stops");
  CHECK(outcome_of({ours({"--drain", "1m"}), {{"sh", "script"}}, deaf}) == "may hang");
  CHECK(outcome_of({ours(), plain}, {.signal = SIGWINCH}) == "may hang");
  CHECK(outcome_of({ours({"--stop-signal", "WINCH"}), plain}, {.signal = SIGWINCH}) == "stops");
  CHECK(outcome_of({ours({"--stop-signal", "outside"}), plain}, {.signal = SIGWINCH}) == "stops");
}

TEST_CASE("podinit is the fix only where the same processes would stop under it") {
  const auto is_fixed = [](const std::vector<Fake>& processes) {
    return podinit_would_fix(snapshot_of(answer_for(processes)), {});
  };
  CHECK(is_fixed({plain}));
  CHECK(is_fixed({trap, forever}));
  CHECK(is_fixed({{{"sh", "script"}}, server}));
  CHECK_FALSE(is_fixed({deaf}));
  CHECK_FALSE(is_fixed({trap, server}));
  CHECK_FALSE(is_fixed({tini(), trap, forever}));
  CHECK_FALSE(is_fixed({{{"systemd"}}}));
  CHECK(judge(snapshot_of(answer_for({tini(), trap, forever})), {}).fix == "start it with exec, or with & and wait");
}

TEST_CASE("the stop signal is the status's, the spec's, the image's, or assumed") {
  const Image image{.known = true, .stop_signal = "SIGQUIT"};
  const std::string spec = R"("name": "app", "lifecycle": {"stopSignal": "SIGUSR1"})";
  const Json pod = Json::parse(R"({"status": {"containerStatuses": [{"name": "app", "stopSignal": "SIGUSR2"}]}})");
  CHECK(stop_terms_of(pod, Json::parse("{" + spec + "}"), image).signal == SIGUSR2);
  CHECK(outcome_of({{{"server"}, signal_bit(SIGUSR1)}}, terms_of(spec, image)) == "may hang");
  CHECK(outcome_of({{{"server"}, signal_bit(SIGUSR1) | signal_bit(SIGQUIT)}}, terms_of(spec, image)) == "stops");
  CHECK(terms_of(spec, image).signal_is_assumed);
  CHECK(outcome_of({server}, terms_of("", image)) == "hangs");
  CHECK(outcome_of({plain}, terms_of("", {.known = true, .stop_signal = "9"})) == "stops");
  CHECK(outcome_of({{{"server"}, signal_bit(SIGINT)}}, terms_of("")) == "hangs");
  CHECK(outcome_of({{{"server"}, signal_bit(SIGINT)}}, terms_of("", {})) == "may hang");
  const Fake quitter{{"server"}, signal_bit(SIGQUIT), term};
  CHECK(outcome_of({ours({"--stop-signal", "outside"}), quitter}, terms_of("", {})) == "may hang");
}

TEST_CASE("an image is asked for by the digest that runs") {
  const auto asked = [](const std::string& image, const std::string& id) {
    const Json status{{"name", "app"}, {"imageID", id}};
    return running_image({{"status", {{"containerStatuses", {status}}}}}, {{"name", "app"}, {"image", image}});
  };
  CHECK(asked("nginx:1", "docker.io/library/nginx@sha256:12") == "nginx@sha256:12");
  CHECK(asked("host:5000/app", "host:5000/app@sha256:12") == "host:5000/app@sha256:12");
  CHECK(asked("app:1", "docker.io/library/import-1@sha256:12") == "app:1");
  CHECK(asked("app:1", "sha256:12") == "app:1");
}

TEST_CASE("a preStop hook takes its time out of the grace period") {
  const auto hook = [](const std::string& action) { return terms_of(R"("lifecycle": {"preStop": {)" + action + "}}"); };
  CHECK(outcome_of({server}, hook(R"("exec": {"command": ["/bin/sh", "-c", "sleep 5"]})")) == "stops");
  CHECK(outcome_of({server}, hook(R"("exec": {"command": ["sh", "-c", "sleep 5; drain"]})")) == "may hang");
  CHECK(outcome_of({server}, hook(R"("exec": {"command": ["sleep", "40"]})")) == "hangs");
  CHECK(outcome_of({trap, {{"sleep", "20"}}}, hook(R"("sleep": {"seconds": 15})")) == "may hang");
  CHECK(outcome_of({plain}, hook(R"("httpGet": {"port": 80})")) == "may hang");
  CHECK(outcome_of({}, hook(R"("exec": {"command": ["sleep", "40"]})")) == "may hang");
}

TEST_CASE("an exec session is never taken for the workload") {
  const Fake session{.arguments = {"probe"}, .ignored = term, .age = 1, .parent = 0};
  CHECK(outcome_of({ours({"--drain", "1m"}), plain, session}) == "stops");
  CHECK(judge(snapshot_of(answer_for({session, plain}, 7)), {.shares_pids = true}).reason == "server dies of SIGTERM");
}

TEST_CASE("an answer that is cut, has no masks or has a ring of parents gives no false verdict") {
  const std::string answer = answer_for({server});
  for (std::size_t size = 0; size < answer.size(); ++size) {
    CHECK(judge(snapshot_of(answer.substr(0, size)), {}).outcome == Outcome::unknown);
  }
  std::string sandboxed = answer;
  CHECK(judge(snapshot_of(sandboxed.erase(answer.find("SigCgt"), 3)), {}).outcome == Outcome::unknown);
  CHECK(outcome_of({{.arguments = trap.arguments, .caught = term, .parent = 2}, trap}) == "may hang");
}
