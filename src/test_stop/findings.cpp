#include "test_stop/findings.h"

#include <algorithm>

#include "base/status.h"
#include "test_stop/causes.h"

namespace podinit {
namespace {

constexpr const char* name_the_work = "name the work that it saves in PODINIT_TEST_EXPECT";

bool has_handler(const Actor& actor) {
  return actor.is_program() ? actor.handles() || actor.handles(SIGTERM) : actor.has_trap();
}

// A script runs its trap only when such a job has ended, so nobody passed the signal on to it.
bool is_job_behind_trap(const Actor& actor) {
  for (const Actor* one = &actor; one->parent != nullptr; one = one->parent) {
    if (one->signalled) return false;
    if (one->facts.foreground && one->parent->signalled && !one->is_orphan) return true;
  }
  return false;
}

// Where only its parent saw how it ended. 128 and a signal's number is how an init or a script passes such an end on.
bool may_have_died_unseen(const Actor& actor) {
  if (!ended_unseen(actor) || !actor.at_request || is_job_behind_trap(actor)) return false;
  if (!has_handler(actor)) return !actor.ignores() && (actor.facts.input == 0 || !actor.facts.foreground);
  const Actor* above = actor.parent;
  while (above != nullptr && !above->end && above->facts.is_shell()) above = above->parent;
  return above != nullptr && above->end && above->end->signal == 0 &&
         above->end->status == status::of_signal(above->signal);
}

// As PID 1 it would have lived on after raising the signal, and nothing shows what it would have done then.
bool died_as_no_pid_1_can(const Actor& actor, const Story& story) {
  return story.as_no_init && actor.is_command && actor.end && actor.end->signal != 0 && !actor.failed && !actor.left;
}

void doubt_a_program(const Actor& actor, Finding& found) {
  const Name name(actor);
  const bool died = actor.end && actor.end->signal != 0;
  if (died && !has_handler(actor)) {
    found.what.format("{} has no handler, and so saved nothing", {name.view()});
    found.fix.format("if it has work to save, give it a handler for {s}", {actor.signal});
  } else if (died) {
    found.what.format("{} died of {s}, as a runtime such as Node does where the app has no handler",
                      {name.view(), actor.end->signal});
    found.fix.format("give it a handler that ends with an exit; if it has one, {}", {name_the_work});
  } else if (may_have_died_unseen(actor)) {
    found.what.format("{} may have died of the signal: only its parent saw", {name.view()});
    found.fix.format("give it a handler; if it has one, or was a job that finished, {}", {name_the_work});
  } else if (actor.reason == Reason::server_behind_trap) {
    found.what.format("podinit signalled {}, which kept a trap from running, and took it for a server", {name.view()});
    found.fix.add("start it with exec; if it is a job, set PODINIT_HEAD_START=never");
  }
}

// All that is below a killed process goes with it.
bool is_first_to_be_killed(const Actor& actor) {
  const Actor* above = actor.parent;
  while (above != nullptr && !(above->left && has_handler(*above))) above = above->parent;
  return above == nullptr;
}

}  // namespace

void examine(const Actor& actor, const Story& story, Finding& found) {
  Grade grade = Grade::unsure;
  if (actor.failed) {
    explain_failure(actor, story, found);
    if (!actor.is_bystander) grade = Grade::fail;
  } else if (story.time_up_after != never) {
    if (actor.left) explain_hang(actor, story, found);
    grade = Grade::fail;
  } else if (actor.by_exec) {
    return;  // it is no part of the image
  } else if (actor.left) {
    const bool matters = has_handler(actor) || actor.is_program();
    if (matters && is_first_to_be_killed(actor)) explain_kill_at_exit(actor, story, found);
    if (has_handler(actor)) grade = Grade::fail;
  } else if (died_as_no_pid_1_can(actor, story)) {
    found.what.format(
        "{} raised {s} to end itself, as Node does with no handler. As PID 1 it would outlive that, and may "
        "then run until it is killed",
        {Name(actor).view(), actor.end->signal});
    found.fix.add("give it a handler that ends with an exit; if it has saved by then, make podinit the ENTRYPOINT");
  } else if (actor.is_program()) {
    doubt_a_program(actor, found);
  }
  if (!found.what.empty()) found.grade = grade;
  const bool is_settled = grade == Grade::unsure && work_was_saved(story) && !died_as_no_pid_1_can(actor, story);
  if (is_settled) found.grade = Grade::pass;
}

Grade grade_of(const Story& story) {
  if (story.start != Story::Start::on_cue || story.time_up_after != never || story.has_failure ||
      !std::ranges::all_of(story.expectations, &Expectation::is_up)) {
    return Grade::fail;
  }
  const bool died_unseen = story.is_blind && story.command_end && story.command_end->signal != 0;
  Grade grade = (story.is_crowded() || died_unseen) && !work_was_saved(story) ? Grade::unsure : Grade::pass;
  for (const Actor& actor : story.actors) {
    Finding found;
    examine(actor, story, found);
    if (found.grade == Grade::fail) return Grade::fail;
    if (found.grade == Grade::unsure) grade = Grade::unsure;
  }
  return grade;
}

bool work_was_saved(const Story& story) {
  return !story.expectations.empty() && std::ranges::all_of(story.expectations, &Expectation::is_up);
}

void add_end(Text& words, const Actor& actor) {
  if (actor.left || !actor.end) return words.add(actor.left ? "is killed" : "ends");
  const ChildChange& end = *actor.end;
  words.format(end.signal != 0 ? "dies of {s}" : "exits with {}", {end.signal != 0 ? end.signal : end.status});
}

bool ended_unseen(const Actor& actor) {
  return actor.has_ended() && !actor.end && !actor.left && !actor.facts.is_idler();
}

}  // namespace podinit
