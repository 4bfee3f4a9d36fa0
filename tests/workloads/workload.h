// A real program with work in flight. It runs in a copy of programs/, and three files there tell its story:
//   ready     the workload makes it when its work is in flight
//   stopping  the test makes it just after the stop signal. A job counts its seconds from then, however slow the start
//   result    holds "done" if the work was finished
#pragma once

#include <csignal>
#include <string>
#include <vector>

namespace workloads {

struct Workload {
  std::string name;                     // its row in the table, in Markdown
  std::string command;                  // the container's command
  std::vector<std::string> tools = {};  // what it needs on PATH, besides Python and a base system
  std::string prepare = {};             // runs once, in the folder above those of its containers
  std::string client = {};              // runs outside the container, on its network, once port 8080 is open
  int stop_signal = SIGTERM;
  std::string mend = {};  // only where podinit is known to lose the work: the variable that saves it
};

std::vector<Workload> catalogue();

}  // namespace workloads
