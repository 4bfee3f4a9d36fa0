#include "test_stop/findings.h"

namespace podinit {
namespace {

const Actor* child_of(const Actor& parent, Reason reason, bool left, const Story& story) {
  for (const Actor& actor : story.actors) {
    if (actor.parent == &parent && actor.reason == reason && (actor.left || !left)) return &actor;
  }
  return nullptr;
}

}  // namespace

Fault fault_of(const Actor& actor, const Story& story) {
  if (actor.failed) {
    const bool was_killed = actor.end && actor.end->signal == SIGKILL;
    return {"{} failed in the stop by {s}",
            was_killed ? "look for an OOM kill, or a parent's time limit: su has one, and --user replaces su"
                       : "fix its handler, or that of a child whose status it passes on"};
  }
  if (!actor.left || (!actor.signalled && actor.reason != Reason::passed_on)) return {};
  if (actor.facts.no_permission) return {"{} may not be sent {s}", "give the container CAP_KILL"};
  if (actor.ignores) return {"{} ignores {s}", "give it a handler, or name the signal that it wants in --stop-signal"};
  // It had its signal late, which is its script's fault.
  if (actor.reason == Reason::server_behind_trap && actor.parent != nullptr && actor.parent->left) return {};
  for (const Reason stuck : {Reason::job_behind_trap, Reason::server_behind_trap}) {
    if (const Actor* child = child_of(actor, stuck, true, story)) {
      return {"{} cannot run its trap for {s} while {} runs",
              "exec that program in the script; if it is a job, allow a longer grace period", child};
    }
  }
  if (const Actor* child = child_of(actor, Reason::left_to_parent, true, story)) {
    const bool in_group = child->facts.group == story.command_group;
    // One with no handler would have died of it.
    return {child->handles ? "{} may never have passed {s} on to {}" : "{} never passed {s} on to {}",
            in_group ? "pass it on, or use -g; if the child was finishing a job, allow a longer grace period"
                     : "pass it on; if the child was finishing a job, allow a longer grace period",
            child};
  }
  return {"{} had not ended in time after {s}",
          "allow a longer grace period (--test-limit, --grace), or make its handler exit sooner"};
}

bool ended_unseen(const Actor& actor) {
  return actor.has_ended && !actor.end && !actor.left && !actor.facts.is_idler();
}

bool saved_nothing(const Actor& actor) {
  return actor.signalled && !actor.handles && !actor.ignores && !actor.facts.is_shell() && !actor.facts.is_idler();
}

const char* why_it_needs_an_init(const Actor& command, const Story& story) {
  if (!command.handles) return "it has no handler";
  for (const Reason stuck : {Reason::idler_behind_trap, Reason::server_behind_trap}) {
    if (child_of(command, stuck, false, story) != nullptr) return "its trap was stuck";
  }
  return nullptr;
}

}  // namespace podinit
