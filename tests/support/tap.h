// Runs the cases of a doctest program, with two options beside doctest's own:
//   --tap        reports each case on stdout, in the Test Anything Protocol; all other output goes to stderr
//   --shard=K/N  with --tap, runs only the Kth of N equal parts of the chosen cases
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

namespace support {

// doctest leaves every event to be overridden. This passes over each.
struct Listener : doctest::IReporter {
  void report_query(const doctest::QueryData& /*query*/) override {}
  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats& /*stats*/) override {}
  void test_case_start(const doctest::TestCaseData& /*test*/) override {}
  void test_case_reenter(const doctest::TestCaseData& /*test*/) override {}
  void test_case_end(const doctest::CurrentTestCaseStats& /*stats*/) override {}
  void test_case_exception(const doctest::TestCaseException& /*exception*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*subcase*/) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData& /*assertion*/) override {}
  void log_message(const doctest::MessageData& /*message*/) override {}
  void test_case_skipped(const doctest::TestCaseData& /*test*/) override {}
};

class Tap : public Listener {
 public:
  explicit Tap(const doctest::ContextOptions& /*options*/) {}

  struct State {
    std::ostream out{nullptr};  // discards, until it is given stdout
    unsigned chosen_cases = 0;
    std::string why_skipped;
  };
  static State& state() {
    static State only;
    return only;
  }

  void report_query(const doctest::QueryData& query) override {
    if (query.run_stats != nullptr) state().chosen_cases = query.run_stats->numTestCasesPassingFilters;
  }
  void test_case_start(const doctest::TestCaseData& test) override {
    name_ = test.m_name;
    std::replace(name_.begin(), name_.end(), '#', ' ');  // which would begin a directive
    state().why_skipped.clear();
  }
  void test_case_end(const doctest::CurrentTestCaseStats& stats) override {
    const bool good = stats.testCaseSuccess && (stats.failure_flags & doctest::TestCaseFailureReason::Crash) == 0;
    state().out << (good ? "ok " : "not ok ") << ++number_ << " - " << name_;
    if (good && !state().why_skipped.empty()) state().out << " # SKIP " << state().why_skipped;
    state().out << std::endl;
  }

 private:
  std::string name_;
  unsigned number_ = 0;
};

inline int run_cases(int count, char** arguments) {
  bool tap = false;
  unsigned shard = 1;
  unsigned shards = 1;
  for (int index = 1; index < count; ++index) {
    const std::string word = arguments[index];
    tap = tap || word == "--tap";
    if (!word.starts_with("--shard=")) continue;
    std::istringstream text(word.substr(word.find('=') + 1));
    char slash = 0;
    if (!(text >> shard >> slash >> shards) || slash != '/' || shard < 1 || shard > shards) {
      std::cerr << word << " is not --shard=K/N, with K from 1 to N\n";
      return 1;
    }
  }
  if (!tap) return doctest::Context(count, arguments).run();

  doctest::registerReporter<Tap>("tap", 0, false);
  std::vector<const char*> counting(arguments, arguments + count);
  counting.insert(counting.end(), {"--count", "--quiet"});
  doctest::Context(static_cast<int>(counting.size()), counting.data()).run();
  const unsigned before = Tap::state().chosen_cases * (shard - 1) / shards;
  const unsigned last = Tap::state().chosen_cases * shard / shards;
  if (before == last) {
    std::cerr << "there is no case to run\n";
    return 1;
  }

  Tap::state().out.rdbuf(std::cout.rdbuf(std::cerr.rdbuf()));
  // The plan comes first, so that a run that ends early is seen to have.
  Tap::state().out << "1.." << last - before << std::endl;
  doctest::Context context(count, arguments);
  context.setOption("first", static_cast<int>(before + 1));
  context.setOption("last", static_cast<int>(last));
  context.setOption("no-intro", true);
  return context.run();
}

}  // namespace support
