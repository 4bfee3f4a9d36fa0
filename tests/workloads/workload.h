// A real program with work in flight. It runs in a copy of programs/, and three files there tell its story:
//   ready     the workload makes it when its work is in flight
//   stopping  the test makes it just after the stop signal. A job counts its seconds from then, however slow the start
//   result    holds "done" if the work was finished
#pragma once

#include <csignal>
#include <string>
#include <vector>

namespace workloads {

// What podinit is to make of a workload.
enum class Expected {
  done,              // and the container ends within the grace period
  done_then_killed,  // the command goes on after the work, as it does under tini
  lost_by_all,       // no other init finishes it either
  // The price that the manual states. Only price_cut_short may lose what tini keeps.
  price_waits,      // it waits for the runtime's SIGKILL, as under tini, and podinit says why
  price_cut_short,  // podinit ends it early
};

struct Workload {
  std::string name;                     // its row in the table, in Markdown
  std::string command;                  // the container's command
  std::vector<std::string> tools = {};  // what it needs besides Python and a base system: names on PATH, or globs
  std::string prepare = {};             // runs once, in the folder above those of its containers
  std::string client = {};              // runs outside the container, on its network, once port 8080 is open
  std::string ready_process = {};       // in place of `ready`: the work is in flight once a program of this name runs
  std::string inspect = {};             // in place of `result`: a command that succeeds if the work is on the disk
  int stop_signal = SIGTERM;            // the image's STOPSIGNAL
  bool names_stop_signal = true;        // whether podinit gets any other than SIGTERM as --stop-signal
  Expected expected = Expected::done;
};

std::vector<Workload> catalogue();

}  // namespace workloads
