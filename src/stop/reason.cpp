#include "stop/reason.h"

namespace podinit {

const char* words_for(Reason reason) {
  switch (reason) {
    case Reason::after_the_work: return "its turn comes after the command's processes";
    case Reason::has_had_it: return "it has had its signal";
    case Reason::command: return "it is the command";
    case Reason::passed_on: return "signalled by its parent";
    case Reason::work_of_stopping: return "it was started after the request";
    case Reason::left_behind: return "it was started after the request, and has --drain from its parent's end";
    case Reason::log_filter: return "it reads the output of others, and goes after them";
    case Reason::parent_ended: return "its parent has ended";
    case Reason::exec_session: return "it is an exec session";
    case Reason::parent_ignores: return "its parent ignores the signal";
    case Reason::serves_foreground: return "it may serve its script's foreground command";
    case Reason::may_have_had_it: return "its script's trap may have passed the signal on";
    case Reason::idler_behind_trap: return "it only waits, and keeps its script's trap from running";
    case Reason::server_behind_trap: return "it is a server, and keeps its script's trap from running";
    case Reason::idler: return "it only waits";
    case Reason::job_behind_trap: return "it is a job, and its script's trap runs when it has finished";
    case Reason::left_to_parent: return "its parent is trusted to stop it";
    case Reason::head_start_ended: return "its parent has until the head start ends to stop it";
    case Reason::last_call: return "the time is nearly up";
    case Reason::whole_group: return "it is in the command's group";
    case Reason::further_request: return "a further request came";
    case Reason::interactive_shell: return "it is an interactive shell";
    case Reason::jobs_are_saving: return "its end would hang up jobs that are saving";
    case Reason::after_its_parent: return "a process above it is about to get the signal";
    case Reason::settling: break;
  }
  return "it may be about to start a program";
}

}  // namespace podinit
