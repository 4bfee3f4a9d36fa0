#include "stop/reason.h"

namespace podinit {

const char* words_for(Reason reason) {
  switch (reason) {
    case Reason::command: return "it is the command";
    case Reason::left_to_parent: return "its parent is trusted to stop it";
    case Reason::after_the_work: return "its turn comes after the command's processes";
    case Reason::parent_ended: return "its parent has ended";
    case Reason::exec_session: return "it is an exec session";
    case Reason::log_filter: return "it reads the output of others, and goes after them";
    case Reason::serves_foreground: return "its script's foreground command may need it";
    case Reason::passed_on: return "its parent may have passed the signal on";
    case Reason::started_late: return "it was started after the request, and has --drain from its start";
    case Reason::idler_behind_trap: return "it only waits, and keeps its script's trap from running";
    case Reason::server_behind_trap: return "it is a server, and keeps its script's trap from running";
    case Reason::job_behind_trap: return "it is a job, and its script's trap runs when it has finished";
    case Reason::only_idlers_left: return "nothing is left but scripts and idlers";
    case Reason::whole_group: return "its group gets the signal when the head start ends";
    case Reason::last_call: return "the time is nearly up";
    case Reason::terminal: return "a terminal's jobs are stopped first, and then its shell";
    case Reason::settling: return "it is about to start a program";
    case Reason::has_had_it: break;
  }
  return "it has had its signal";
}

}  // namespace podinit
