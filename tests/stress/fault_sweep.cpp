// Fails the Nth system call for every N, once and for good, in a podinit that is linked with inject.cpp.
#include "support/container.h"

using namespace support;

namespace {

// `script` is the command; it exits 7 and prints "ran" first, followed by `proof`.
void sweep(const std::string& options, const std::string& script, const std::string& proof = "") {
  int refusals = 0;
  int completions = 0;
  for (const char* stays : {"0", "1"}) {
    for (int call = 1;; ++call) {
      const Outcome outcome = run_as_init("env FAULT_AT=" + std::to_string(call) + " FAULT_STAYS=" + stays +
                                          " podinit-faulty --drain 20ms " + options + " sh -c " + shell_quote(script));
      const std::string operation = read_file("fault");
      INFO("call ", call, ", ", operation, ", stays ", std::string(stays), ":\n", outcome.output);
      if (has(outcome.output, "ran")) {
        ++completions;
        CHECK(outcome.status == 7);
        CHECK(has(outcome.output, "ran" + proof));
      } else {
        ++refusals;
        CHECK((outcome.status >= 124 && outcome.status <= 126));
        CHECK(has(outcome.output, "podinit: "));
      }
      if (operation.empty()) break;
    }
  }
  CHECK(refusals > 0);
  CHECK(completions > 2);
}

}  // namespace

TEST_CASE("whichever call fails, a run that leaves processes is refused or gives the command's status") {
  sweep("-vv", "echo ran; sleep 100 & (trap '' TERM; exec setsid sleep 100) & exit 7");
}

TEST_CASE("whichever call fails, a stop gives the command's status") {
  sweep("", "trap 'exit 7' TERM; echo ran; kill -TERM 1; sleep 0.05 & wait; exit 7");
}

TEST_CASE("whichever call fails, a wait and a hold end, with the command's status") {
  sweep("--wait-for /dev/null --wait-for exec:true --wait-timeout 1 --hold failure --hold-timeout 10ms",
        "echo ran; exit 7");
}

TEST_CASE("whichever call fails, the command runs wholly confined or not at all") {
  SKIP_UNLESS(is_real_root(), needs_root);
  write_file("profile.json", R"({"defaultAction": "SCMP_ACT_ALLOW"})");
  sweep("--user 12345:54321 --cap-keep chown --seccomp profile.json",
        "echo ran $(id -u) $(id -G) $(grep -E '^(CapPrm|CapBnd|NoNewPrivs|Seccomp):' /proc/self/status); exit 7",
        " 12345 54321 CapPrm: 0000000000000001 CapBnd: 0000000000000001 NoNewPrivs: 1 Seccomp: 2");
}
