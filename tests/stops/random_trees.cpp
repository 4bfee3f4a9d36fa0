// Stops random trees under tini and under podinit, as a runtime does: one SIGTERM, and SIGKILL after the grace period.
//   TEST_SEEDS=N or TEST_SEEDS=FIRST-LAST  picks the trees          TEST_LONG=1  takes many more
#include <iostream>
#include <thread>

#include "stops/tree.h"

using namespace support;
using namespace stops;

namespace {

constexpr double grace_seconds = 14;
constexpr std::size_t trees_side_by_side = 60;

std::pair<unsigned, unsigned> chosen_seeds() {
  const char* given = std::getenv("TEST_SEEDS");
  if (given == nullptr) return {1, std::getenv("TEST_LONG") != nullptr ? 3000 : 400};
  const std::string range = given;
  return {std::stoul(range), std::stoul(range.substr(range.find('-') + 1))};
}

class Comparison {
 public:
  explicit Comparison(unsigned seed)
      : seed_(seed), tree_(grow_tree(seed)), tini_(under("tini")), podinit_(under("podinit")) {
    INFO(scripts());
    for (Trial* trial : {&tini_, &podinit_}) {
      trial->await_rest();
      trial->request();
    }
  }

  // Sends SIGKILL where that is due.
  bool ended() {
    for (Trial* trial : {&tini_, &podinit_}) {
      if (!trial->ended() && trial->seconds() > grace_seconds) trial->container().stop(SIGKILL);
    }
    return tini_.ended() && podinit_.ended();
  }

  int finished_under_tini() { return finished_in(tini_); }
  int finished_under_podinit() { return finished_in(podinit_); }

  void check_nothing_lost() {
    std::string lost;
    for (const std::string& name : tree_.work) {
      if (tini_.said(name + " finished") && !podinit_.said(name + " finished")) lost += " " + name;
    }
    CHECK_MESSAGE(lost.empty(), "only tini kept", lost, " with ", scripts(), "\n", tini_.story(), "\n",
                  podinit_.story());
  }

 private:
  [[nodiscard]] Plan under(const std::string& init) const {
    Plan plan = tree_.plan;
    plan.init = init;
    return plan;
  }

  int finished_in(Trial& trial) const {
    int count = 0;
    for (const std::string& name : tree_.work) count += trial.said(name + " finished") ? 1 : 0;
    return count;
  }

  [[nodiscard]] std::string scripts() const {
    std::string text = "TEST_SEEDS=" + std::to_string(seed_) + "\n";
    for (const auto& [name, content] : tree_.plan.files) text += "--- " + name + "\n" + content;
    return text;
  }

  unsigned seed_;
  Tree tree_;
  Trial tini_;
  Trial podinit_;
};

}  // namespace

TEST_SUITE_BEGIN("random trees");

TEST_CASE("whatever finishes under tini finishes under podinit") {
  const auto [first, last] = chosen_seeds();
  int under_tini = 0;
  int under_podinit = 0;
  std::list<Comparison> running;
  for (unsigned next = first; next <= last || !running.empty();) {
    if (next <= last && running.size() < trees_side_by_side) running.emplace_back(next++);
    running.remove_if([&](Comparison& comparison) {
      if (!comparison.ended()) return false;
      comparison.check_nothing_lost();
      under_tini += comparison.finished_under_tini();
      under_podinit += comparison.finished_under_podinit();
      return true;
    });
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  std::cout << "seeds " << first << " to " << last << ": " << under_tini << " pieces of work finished under tini, "
            << under_podinit << " under podinit\n";
  CHECK_MESSAGE(under_tini > 0, "these trees gave nothing to compare");
}
