// Stops that meet a process in the middle of a change. TEST_LONG asks for ten times the rounds.
#include <array>
#include <deque>
#include <filesystem>
#include <random>
#include <thread>

#include "process/scene.h"

using namespace support;

namespace {

using Step = std::function<void(Container&)>;

// Each round starts podinit, waits for `moment`, and sends SIGTERM up to `spread_us` later. The stops overlap, since
// most of a stop is waiting.
void race(int rounds, const std::string& arguments, const Setup& setup, const Step& moment, unsigned spread_us,
          const Step& judge) {
  constexpr std::size_t side_by_side = 12;
  CAPTURE(arguments);
  if (std::getenv("TEST_LONG") != nullptr) rounds *= 10;
  std::minstd_rand random(1);
  std::deque<Container> stopping;
  for (int round = 0; round < rounds || !stopping.empty(); ++round) {
    if (round < rounds) {
      moment(stopping.emplace_back("podinit " + arguments, setup));
      const unsigned scale = std::array{1U, 10U, 100U}.at(random() % 3);
      const auto delay = random() % (1 + spread_us / scale);
      std::this_thread::sleep_for(std::chrono::microseconds(delay));
      stopping.back().send(SIGTERM);
      if (stopping.size() < side_by_side) continue;
    }
    stopping.front().finish();
    judge(stopping.front());
    stopping.pop_front();
  }
}

// Spins, since the moments that matter are shorter than any sleep.
pid_t await_child(Container& container, pid_t parent) {
  const std::string path = "/proc/" + std::to_string(parent) + "/task/" + std::to_string(parent) + "/children";
  REQUIRE_MESSAGE(std::filesystem::exists(path), "this test needs a kernel with CONFIG_PROC_CHILDREN");
  for (;; std::this_thread::yield()) {
    const std::string children = read_file(path);
    if (!children.empty()) return std::stoi(children);
    if (!container.alive()) FAIL("it ended early: ", container.output());
  }
}

void launch(Container& container) { await_child(container, container.pid()); }
void first_fork(Container& container) { await_child(container, await_child(container, container.pid())); }

void ended_by_term(Container& container) {
  const int status = container.finish();
  REQUIRE_MESSAGE((status == 0 || status == 143), status, " ", container.output());
  REQUIRE_FALSE_MESSAGE(has(container.output(), "killing"), container.output());
}

void shell_ended(Container& container) {
  const int status = container.finish();
  REQUIRE_MESSAGE((status == 143 || status == 129), status, " ", container.output());
}

}  // namespace

TEST_SUITE_BEGIN("races");

TEST_CASE("an app whose script forwards SIGTERM never gets a second one") {
  const auto ready = [](Container& container) { container.await("ready", 2); };
  const auto saved = [](Container& container) { check_saved(container, "app"); };
  race(200, no_timers + bash("actor once app 50 & trap 'kill $!; wait' TERM; echo ready; wait"), {}, ready, 0, saved);
  race(100, no_timers + sh("actor once app 150 & trap 'kill $!; exit' TERM; echo ready; wait"), {}, ready, 0, saved);
}

TEST_CASE("a script with a trap that is stopped while it forks a job ends within --drain") {
  const std::string options = "--head-start 1h --drain 100ms ";
  const std::string script = "trap 'exit 0' TERM; sleep 1000 & wait";
  race(200, options + sh(script), {}, launch, 3000, ended_by_term);
  race(100, options + sh(script), {}, first_fork, 0, ended_by_term);
  race(100, options + bash(script), {}, first_fork, 0, ended_by_term);
}

TEST_CASE("a loop with no trap stops at once at any moment") {
  race(200, no_timers + sh("while :; do sleep 1000; done"), {}, launch, 3000, ended_by_term);
  race(100, no_timers + bash("while :; do sleep 1000; done"), {}, first_fork, 0, ended_by_term);
  race(100, no_timers + sh("while :; do sleep 1000 & sleep 0; done"), {}, first_fork, 5000, ended_by_term);
}

TEST_CASE("a loop with a trap stops at once, even between its fork and the exec") {
  const std::string script = "trap 'exit 0' TERM; while :; do sleep 1000; done";
  race(200, no_timers + sh(script), {}, first_fork, 300, ended_by_term);
  race(100, no_timers + bash(script), {}, first_fork, 300, ended_by_term);
}

TEST_CASE("a loop with a trap stops at once while its idler's pipeline or substitution is still starting") {
  for (const std::string shell : {"dash -c ", "bash -c ", "busybox sh -c "}) {
    for (const std::string body : {"/bin/sleep 1000 | /bin/cat | /bin/cat", "x=$(/bin/sleep 1000)"}) {
      const std::string script = shell_quote("trap 'exit 0' TERM; while :; do " + body + "; done");
      race(200, no_timers + shell + script, {}, first_fork, 1000, ended_by_term);
    }
  }
}

// A command that is forked just after the signal cannot be told from the work of the trap, and runs to its end.
TEST_CASE("a loop with a trap ends within one turn at any moment") {
  race(200, no_timers + sh("trap 'exit 0' TERM; while :; do sleep 0.2; done"), {}, launch, 3000, ended_by_term);
}

TEST_CASE("a process that is stopped as it changes group gets SIGTERM") {
  race(200, no_timers + sh("setsid sleep 1000 & sleep 1000"), {}, first_fork, 2000, ended_by_term);
  race(100, no_timers + sh("setsid -f sleep 1000; sleep 1000"), {}, first_fork, 2000, ended_by_term);
}

TEST_CASE("a script with no trap that is stopped in vfork is not taken to have answered the signal") {
  write_file("job.sh", "#!/bin/sh\nsetsid -f sleep 1000\nsleep 1000\n", 0755);
  race(200, no_timers + sh("setsid -f sleep 1000; sleep 1000"), {}, first_fork, 0, ended_by_term);
  race(200, no_timers + std::string("./job.sh"), {}, first_fork, 0, ended_by_term);
}

TEST_CASE("a shell on a terminal ends when it is stopped as it starts") {
  const std::string options = "--head-start 200ms --drain 200ms ";
  race(200, options + "bash --norc", on_terminal, launch, 10000, shell_ended);
  race(100, options + "dash", on_terminal, launch, 3000, shell_ended);
}

TEST_CASE("a shell on a terminal ends when it is stopped just as a job ends") {
  const auto job_ends = [](Container& container) {
    container.type("sh -c 'echo $((6 * 7))nd'\n");
    container.await("42nd");
  };
  race(200, "--head-start 200ms --drain 200ms bash --norc", on_terminal, job_ends, 1000, shell_ended);
}
