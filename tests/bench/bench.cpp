// usage: bench PODINIT SUBJECT ACTOR FLOOR [SECTION]...
// Measures podinit beside its peers. docs/performance.md gives the method; scripts/bench runs this.
#include <netinet/in.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iostream>
#include <numeric>
#include <random>
#include <regex>

#include "rig.h"

namespace bench {
namespace {

struct Entrant {
  std::string name;
  Words prefix;

  [[nodiscard]] Words with(const Words& command) const {
    Words words = prefix;
    words.insert(words.end(), command.begin(), command.end());
    return words;
  }
};
using Entrants = std::vector<Entrant>;

// Takes turns among the entrants, so that each meets the same noise, in an order that changes each round, so that none
// always inherits the same rival's caches. Prints and returns the medians.
std::vector<double> race(const std::string& title, const Entrants& entrants, int rounds,
                         const std::function<double(const Entrant&)>& measure) {
  std::vector<std::vector<double>> samples(entrants.size());
  std::vector<std::size_t> order(entrants.size());
  std::iota(order.begin(), order.end(), 0);
  for (int round = 0; round < rounds; ++round) {
    for (const std::size_t who : order) samples[who].push_back(measure(entrants[who]));
    std::ranges::shuffle(order, std::mt19937(static_cast<unsigned>(round)));
  }
  std::printf("\n%s: median (quartiles) of %d\n", title.c_str(), rounds);
  std::vector<double> medians;
  for (std::size_t who = 0; who < entrants.size(); ++who) {
    std::vector<double>& sorted = samples[who];
    std::ranges::sort(sorted);
    medians.push_back(sorted[sorted.size() / 2]);
    std::printf("  %-28s %10.1f  (%.1f to %.1f)\n", entrants[who].name.c_str(), medians.back(),
                sorted[sorted.size() / 4], sorted[sorted.size() * 3 / 4]);
  }
  return medians;
}

class Bench {
 public:
  explicit Bench(const Words& paths)
      : podinit_(paths.at(0)), subject_(paths.at(1)), actor_(paths.at(2)), floor_(paths.at(3)) {}

  void size() const {
    race("size, bytes", inits(), 1,
         [](const Entrant& e) { return static_cast<double>(std::filesystem::file_size(e.prefix[0])); });
  }

  void start() const {
    Entrants all = inits();
    all.push_back({"only forks and waits", {floor_}});
    all.push_back({"bare command", {}});
    for (const bool pinned : {true, false}) {
      const Pin pin(pinned);
      const auto m = race(std::string("start and exit, us, ") + pin.name(), all, 1000, start_and_exit());
      const auto share = [&](std::size_t who) { return (m[who] - m[5]) / (std::min(m[1], m[2]) - m[5]); };
      std::printf("  podinit adds %.0f us: %.2f of what the best static peer adds; the floor is %.2f\n", m[0] - m[5],
                  share(0), share(4));
    }
  }

  void idle() const {
    Entrants all;
    for (const Entrant& init : inits()) all.push_back({init.name, init.with({subject_, "stay"})});
    all.push_back(podinit("paused", {"--pause"}));
    all.push_back(podinit("held", {"--hold", "failure", "false"}));
    race("anonymous memory while idle, kB", all, 41, idle_memory);
    race("wake-ups in 2 s idle", all, 1, [](const Entrant& e) {
      const Rig rig(e.prefix);
      rest(0.2);
      const double before = rig.switches();
      rest(2);
      return rig.switches() - before;
    });
  }

  void signals() const {
    race("SIGUSR1 to the command's reply, us (mean of 200)", inits(), 101, [&](const Entrant& e) {
      const Rig rig(e.with({subject_, "stay"}));
      rig.await_line();
      rest(0.002);
      const double begin = microseconds();
      for (int sent = 0; sent < 200; ++sent) {
        rig.send(SIGUSR1);
        rig.await_line();
      }
      return (microseconds() - begin) / 200;
    });
    race("orphans reaped per second of the init's CPU time", inits(), 11, [&](const Entrant& e) {
      const Rig rig(e.with({"/bin/sh", "-c", actor_ + " orphans o 2000; exec sleep 100"}));
      rig.await_line();
      return 2000 / (rig.read("schedstat", "") / 1e9);
    });
  }

  // The other inits do not wait for the loop's sleep: the kernel kills it when they exit.
  void stop() const {
    Entrants all = inits();
    all.push_back({"only reads stat and children", {floor_, "-r"}});
    all.push_back({"reads masks and streams too", {floor_, "-a"}});
    for (const std::string loop : {"while :; do sleep 100; done", "exec sleep 100"}) {
      for (const bool pinned : {true, false}) {
        const Pin pin(pinned);
        const auto m = race("SIGTERM to exit for `" + loop + "`, us, " + pin.name(), all, 201, [&](const Entrant& e) {
          return time_stop(e.with({"/bin/sh", "-c", "echo; " + loop}), 0.015, 143);
        });
        const double best = std::min({m[1], m[2], m[3]});
        std::printf("  podinit over the best peer: %.2f; the floors are %.2f and %.2f\n", m[0] / best, m[4] / best,
                    m[5] / best);
      }
    }
  }

  // `cat` reads a terminal, as where it keeps a container alive. Only a signal to the group gets past the trap.
  void idlers() const {
    const auto stop_of = [](const std::string& script, int status) {
      return [=](const Entrant& e) { return time_stop(e.with({"/bin/sh", "-c", script}), 0.015, status); };
    };
    const Entrants reaching{inits().front(), {"tini-static -g", {"/usr/bin/tini-static", "-g", "--"}}, inits().back()};
    race("SIGTERM to exit for `sh -c cat`, us", inits(), 201, stop_of("echo; exec sh -c cat </dev/ptmx", 143));
    race("SIGTERM to exit for a trap around `sleep 60`, us", reaching, 201,
         stop_of("trap 'exit 0' TERM; echo; while :; do sleep 60; done", 0));
  }

  void save() const { cost_of_save(60); }
  void short_save() const { cost_of_save(6); }

  void crowded() const {
    const std::string crowd = actor_ + " crowd c 1000 >/dev/null; ";
    const Words command{podinit_, subject_, "answer"};
    const auto after = [&](const std::string& script) {
      return Entrant{"", {"/bin/sh", "-c", script, "sh"}}.with(command);
    };
    const Entrants scenes{{"alone", command},
                          {"1,000 detached daemons", after(crowd + "exec \"$@\"")},
                          {"1,000 others, not PID 1", after(crowd + "\"$@\"; :")}};
    race("SIGTERM to podinit until the command has it, us", scenes, 21, [](const Entrant& e) {
      const Rig rig(e.prefix);
      rig.await_line();
      rest(0.2);
      const pid_t podinit = rig.find("podinit");
      const double begin = microseconds();
      kill(podinit, SIGTERM);
      rig.await_line();
      return microseconds() - begin;
    });
  }

  void drain() const {
    Entrants crowds;
    for (const char* count : {"1000", "2000", "10000"}) {
      crowds.push_back(podinit(count, {"sh", "-c", actor_ + " crowd c " + count + "; exec sleep 100"}));
    }
    const auto m = race("SIGTERM to exit with N processes in N groups, ms", crowds, 5,
                        [](const Entrant& e) { return time_stop(e.prefix, 0.3, 143) / 1000; });
    std::printf("  10,000 over 1,000: %.1f times\n", m[2] / m[0]);
  }

  // Unlike the daemons in `drain`, these descend from the command when the request comes.
  void family() const {
    Entrants families;
    for (const char* count : {"1000", "2000", "10000"}) {
      families.push_back(podinit(count, {actor_, "family", "f", count}));
    }
    const auto m = race("SIGTERM to exit with N children of the command, ms", families, 5,
                        [](const Entrant& e) { return time_stop(e.prefix, 0.3, 143) / 1000; });
    std::printf("  10,000 over 1,000: %.1f times\n", m[2] / m[0]);
  }

  // Each wrapper ends at its signal and orphans the next, so the stop goes down one process at a time.
  void chain() const {
    Entrants chains;
    for (const int length : {200, 400, 800, 1600}) {
      Words command;
      for (int link = 0; link < length; ++link) command.insert(command.end(), {"setsid", "-w"});
      command.insert(command.end(), {subject_, "stay"});
      chains.push_back(podinit(std::to_string(length), command));
    }
    const auto m = race("SIGTERM to exit with a chain of N `setsid -w` wrappers, ms", chains, 3,
                        [](const Entrant& e) { return time_stop(e.prefix, 0.1, 143) / 1000; });
    std::printf("  each doubling: %.1f, %.1f and %.1f times\n", m[1] / m[0], m[2] / m[1], m[3] / m[2]);
  }

  void wait() const {
    const int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(server, generic, size) != 0 || listen(server, 1024) != 0 || getsockname(server, generic, &size) != 0) {
      throw std::runtime_error("cannot listen on loopback");
    }
    const std::string target = "localhost:" + std::to_string(ntohs(address.sin_port));
    race("start and exit, us", {podinit("alone", {}), podinit("a TCP target that is up", {"--wait-for", target})}, 300,
         start_and_exit());
    close(server);
    int round = 0;
    race("from a late target's coming up to the exit, ms", {podinit("a file", {"--wait-for", scratch_ + "/late"})}, 5,
         [&](const Entrant& e) {
           std::filesystem::remove(scratch_ + "/late");
           Rig rig(e.prefix);
           rest(1.6 + 0.2 * round++);
           std::ofstream(scratch_ + "/late").flush();
           const double begin = microseconds();
           return (rig.await_exit(0) - begin) / 1000;
         });
  }

  // 64 targets, each tried once a second.
  void attempts() const {
    Words command{podinit_};
    for (int i = 0; i < 64; ++i) command.insert(command.end(), {"--wait-for", "http://localhost:1/"});
    const Rig rig(command);
    rest(3);
    const double before = rig.anonymous_kb();
    rest(160);
    std::printf("\nanonymous memory before and after 10,000 attempts: %.0f kB, %.0f kB\n", before, rig.anonymous_kb());
  }

  void confine() const {
    const std::string three = "/usr/share/containers/seccomp.json";
    const std::string one = scratch_ + "/one.json";
    std::string text;
    std::getline(std::ifstream(three), text, '\0');
    std::ofstream(one) << std::regex_replace(text, std::regex(R"("subArchitectures": \[[^\]]*\])"),
                                             R"("subArchitectures": [])");
    Entrants all{podinit("alone", {}), podinit("profile, one ABI", {"--seccomp", one}),
                 podinit("profile, three ABIs", {"--seccomp", three})};
    race("start and exit, us", all, 101, start_and_exit());
    for (Entrant& entrant : all) entrant.prefix = entrant.with({subject_, "stay"});
    race("anonymous memory while idle, kB", all, 11, idle_memory);
  }

  // 1,000 processes, each with ten connected sockets.
  void why() const {
    std::ofstream(scratch_ + "/crowd.py") << R"(import os, signal, socket
server = socket.create_server(("127.0.0.1", 80), backlog=100)
for _ in range(1000):
    ends = [end for _ in range(5) for end in (socket.create_connection(("127.0.0.1", 80)), server.accept()[0])]
    if os.fork() == 0:
        server.close()
        for end in ends:
            end.set_inheritable(True)
        os.execv("/bin/cat", ["cat"])
print(flush=True)
signal.pause()
)";
    const std::string script =
        "ip link set lo up; mkfifo $1/never; /usr/bin/python3 $1/crowd.py <>$1/never | { read -r _; echo; $0 ctl why "
        ">$1/answer; echo; }";
    race("ctl why with 1,000 processes and 10,000 sockets, ms", {{"podinit", {"/usr/bin/unshare", "--net"}}}, 3,
         [&](const Entrant& e) {
           std::filesystem::remove(scratch_ + "/never");
           const Rig rig(e.with({"/bin/sh", "-c", script, podinit_, scratch_}));
           rig.await_line();
           const double begin = microseconds();
           rig.await_line();
           return (microseconds() - begin) / 1000;
         });
    std::cout << std::flush << std::ifstream(scratch_ + "/answer").rdbuf() << std::flush;
  }

  ~Bench() { std::filesystem::remove_all(scratch_); }
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;

 private:
  static std::string make_scratch() {
    std::string path = "/tmp/podinit-bench.XXXXXX";
    if (mkdtemp(path.data()) == nullptr) throw std::runtime_error("mkdtemp");
    return path;
  }

  // In microseconds. The request comes `settle` seconds after the command's first line.
  static double time_stop(const Words& command, double settle, int status) {
    Rig rig(command);
    rig.await_line();
    rest(settle);
    const double begin = microseconds();
    rig.send(SIGTERM);
    return rig.await_exit(status) - begin;
  }

  // From the request until the app says that it has saved.
  void cost_of_save(int seconds) const {
    const std::string app = "exec " + actor_ + " app a " + std::to_string(seconds * 1000);
    const Entrants scenes{podinit("200 descendants", {"sh", "-c", actor_ + " family f 200 & " + app}),
                          podinit("200 daemons", {"sh", "-c", actor_ + " crowd c 200; " + app})};
    const std::string title = "the init's CPU time during a save of " + std::to_string(seconds) + " s, ms";
    const auto m = race(title, scenes, 1, [](const Entrant& e) {
      const Rig rig(e.prefix);
      rig.await_line();  // each of the two actors is ready
      rig.await_line();
      rest(0.3);
      const double before = rig.read("schedstat", "");
      rig.send(SIGTERM);
      rig.await_line();  // the app has the signal
      rig.await_line();
      return (rig.read("schedstat", "") - before) / 1e6;
    });
    std::printf("  %.2f %% and %.2f %% of a core\n", m[0] / seconds / 10, m[1] / seconds / 10);
  }

  static double idle_memory(const Entrant& entrant) {
    const Rig rig(entrant.prefix);
    rest(0.08);
    return rig.anonymous_kb();
  }

  [[nodiscard]] std::function<double(const Entrant&)> start_and_exit() const {
    return [this](const Entrant& e) {
      Rig rig(e.with({subject_}));
      const double end = rig.await_exit(0);
      return end - rig.started_at();
    };
  }

  [[nodiscard]] Entrant podinit(const std::string& name, const Words& options) const {
    return {"podinit, " + name, Entrant{"", {podinit_}}.with(options)};
  }

  [[nodiscard]] Entrants inits() const {
    return {{"podinit", {podinit_, "--"}},
            {"tini-static", {"/usr/bin/tini-static", "--"}},
            {"catatonit", {"/usr/bin/catatonit", "--"}},
            {"dumb-init (dynamic)", {"/usr/bin/dumb-init", "--"}}};
  }

  std::string podinit_;
  std::string subject_;
  std::string actor_;
  std::string floor_;
  std::string scratch_ = make_scratch();
};

}  // namespace
}  // namespace bench

int main(int count, char** arguments) try {
  using bench::Bench;
  const bench::Words words(arguments + 1, arguments + count);
  const Bench bench(words);
  const std::vector<std::pair<std::string, void (Bench::*)() const>> sections{
      {"size", &Bench::size},       {"start", &Bench::start},       {"idle", &Bench::idle},
      {"signals", &Bench::signals}, {"stop", &Bench::stop},         {"crowded", &Bench::crowded},
      {"drain", &Bench::drain},     {"chain", &Bench::chain},       {"wait", &Bench::wait},
      {"confine", &Bench::confine}, {"attempts", &Bench::attempts}, {"idlers", &Bench::idlers},
      {"family", &Bench::family},   {"save", &Bench::save},         {"short-save", &Bench::short_save},
      {"why", &Bench::why}};
  for (std::size_t i = 4; i < words.size(); ++i) {
    const auto section = std::ranges::find(sections, words[i], [](const auto& entry) { return entry.first; });
    if (section == sections.end()) throw std::runtime_error("no section " + words[i]);
    (bench.*section->second)();
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "bench: " << error.what() << '\n';
  return 1;
}
