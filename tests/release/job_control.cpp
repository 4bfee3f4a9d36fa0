// Job-control signals: under each init's name, podinit does what that init does.
#include "release/peers.h"

using namespace support;
using namespace peers;

namespace {

constexpr std::initializer_list<int> suspending = {SIGTSTP, SIGTTIN, SIGTTOU};

bool is_suspended(pid_t pid) { return status_field(pid, "State").starts_with('T'); }

// An init that is not PID 1, which the kernel never lets suspend itself.
struct Nested {
  Nested(const std::string& line, const std::string& script, int ready, bool terminal)
      : container(sh("TINI_SUBREAPER=1 " + line + " -- " + sh(script) + "; exit $?"), {.terminal = terminal}) {
    container.await("ready", ready);
    init = await_process(container, line.substr(0, line.find(' ')));
    await_state(init, 'S');
  }
  Container container;
  pid_t init = 0;
};

// Sends a signal that every init forwards, after which the actor has reported those before it.
void flush(Container& container, pid_t init, const std::string& name) {
  const int seen = container.count(got(name, SIGPWR));
  REQUIRE(kill(init, SIGPWR) == 0);
  container.await(got(name, SIGPWR), seen + 1);
}

}  // namespace

TEST_SUITE_BEGIN("alike");

TEST_CASE("under dumb-init, TSTP, TTIN and TTOU suspend the command's group and the init, until SIGCONT") {
  for (const std::string& init : both("dumb-init")) {
    for (const bool terminal : {false, true}) {
      INFO(init, ", terminal: ", terminal);
      Nested nested(init, "actor listen helper & exec actor listen main", 2, terminal);
      const std::vector<pid_t> all{await_process(nested.container, "actor listen main"),
                                   await_process(nested.container, "actor listen helper"), nested.init};
      for (const int signal : suspending) {
        CAPTURE(signal);
        REQUIRE(kill(nested.init, signal) == 0);
        for (const pid_t pid : all) await_state(pid, 'T');
        REQUIRE(kill(nested.init, SIGCONT) == 0);
        for (const pid_t pid : all) await_state(pid, 'S');
        flush(nested.container, nested.init, "main");
      }
      CHECK(nested.container.count(got("main", SIGCONT)) == 3);
    }
  }
}

TEST_CASE("under dumb-init as PID 1, those signals suspend the command until SIGCONT") {
  for (const std::string& init : both("dumb-init")) {
    for (const bool terminal : {false, true}) {
      INFO(init, ", terminal: ", terminal);
      Container container = start_under(init, "echo ready; exec sleep 100", 1, {.terminal = terminal});
      const pid_t command = await_process(container, "sleep 100");
      for (const int signal : suspending) {
        CAPTURE(signal);
        container.send(signal);
        await_state(command, 'T');
        settle_any_init(container);
        CHECK(is_suspended(command));
        container.send(SIGCONT);
        await_state(command, 'S');
      }
      CHECK(container.stop() == 143);
    }
  }
}

TEST_CASE(
    "under dumb-init, -c or a rewrite gives the command a signal that it can catch, and the init suspends itself") {
  for (const auto& [options, arrives] : {std::pair{"-c", SIGTSTP}, {"-r 20:10", SIGUSR1}}) {
    for (const std::string& init : both("dumb-init", options)) {
      CAPTURE(init);
      Nested nested(init, "exec actor listen main", 1, false);
      REQUIRE(kill(nested.init, SIGTSTP) == 0);
      nested.container.await(got("main", arrives));
      await_state(nested.init, 'T');
    }
  }
}

TEST_CASE("tini forwards TSTP and CONT, and catatonit only CONT; neither suspends itself") {
  for (const std::string name : {"tini", "catatonit"}) {
    for (const std::string& init : both(name)) {
      for (const bool terminal : {false, true}) {
        INFO(init, ", terminal: ", terminal);
        Nested nested(init, "exec actor listen main", 1, terminal);
        for (const int signal : {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT}) {
          CAPTURE(signal);
          REQUIRE(kill(nested.init, signal) == 0);
          flush(nested.container, nested.init, "main");
          const bool forwarded = signal == SIGCONT || (signal == SIGTSTP && name == "tini");
          CHECK(nested.container.count(got("main", signal)) == (forwarded ? 1 : 0));
        }
      }
    }
  }
}

TEST_CASE("under tini, a command that SIGTSTP has suspended stays so until SIGCONT") {
  for (const std::string& init : both("tini")) {
    for (const bool terminal : {false, true}) {
      INFO(init, ", terminal: ", terminal);
      Container container = start_under(init, "echo ready; exec sleep 100", 1, {.terminal = terminal});
      const pid_t command = await_process(container, "sleep 100");
      container.send(SIGTSTP);
      await_state(command, 'T');
      settle_any_init(container);
      CHECK(is_suspended(command));
      container.send(SIGCONT);
      await_state(command, 'S');
    }
  }
}

TEST_CASE("no init follows a signal with a SIGCONT that nobody needed") {
  for (const std::string& init : everyone()) {
    CAPTURE(init);
    Container container = start_under(init, "exec actor listen main");
    for (const int signal : {SIGHUP, SIGQUIT, SIGUSR1, SIGWINCH, SIGINT, SIGTERM}) {
      container.send(signal);
      container.await(got("main", signal));
      flush(container, container.pid(), "main");
    }
    CHECK_LACKS(container.output(), got("main", SIGCONT));
  }
}
