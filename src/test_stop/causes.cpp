#include "test_stop/causes.h"

#include <algorithm>

#include "config/other_inits.h"

namespace podinit {
namespace {

constexpr const char* longer = "allow a longer grace period";

template <class Test>
const Actor* find(const Story& story, Test test) {
  const Actor* found = std::ranges::find_if(story.actors, test);
  return found != story.actors.end() ? found : nullptr;
}

template <class Test>
const Actor* child_of(const Actor& parent, const Story& story, Test test) {
  return find(story, [&](const Actor& one) { return one.parent == &parent && one.left && test(one); });
}

bool descends_from(const Actor& actor, const Actor& ancestor) {
  const Actor* above = actor.parent;
  while (above != nullptr && above != &ancestor) above = above->parent;
  return above != nullptr;
}

bool is_init(const Actor& actor) {
  return alias_of(actor.facts.name.data()) != Alias::none || Str(actor.facts.name.data()) == "podinit";
}

// Another init is known to pass it on to its child.
bool had_signal(const Actor& actor) {
  const Actor* parent = actor.parent;
  return actor.signalled || actor.reason == Reason::passed_on ||
         (parent != nullptr && is_init(*parent) && parent->signalled && actor.at_request);
}

// The process above it that reads its output from a pipe, as `conda run` and foreman do.
const Actor* reader_above(const Actor& actor, const Story& story) {
  for (const StreamId output : actor.facts.outputs) {
    const auto has_it = [&](const Actor& one) { return std::ranges::count(one.facts.outputs, output) != 0; };
    const auto is_plain = [&](const Actor& one) {
      return one.facts.input == output || (one.is_command && has_it(one));
    };
    if (!is_pipe(output) || find(story, is_plain) != nullptr) continue;
    const Actor* above = actor.parent;
    while (above != nullptr && has_it(*above)) above = above->parent;
    if (above != nullptr) return above;
  }
  return nullptr;
}

// A program that its script has started in the background, as xvfb-run does with its X server.
const Actor* helper_of(const Actor& app, const Story& story) {
  if (!app.facts.foreground) return nullptr;
  return find(story, [&](const Actor& one) {
    return one.parent == app.parent && one.at_request && one.is_program() && !one.facts.foreground;
  });
}

// The program that a wrapper is there to run: the first that a script waits for, or else the first at all.
const Actor* app_below(const Actor& wrapper, const Story& story) {
  const auto is_app = [&](const Actor& one) {
    return one.at_request && (one.is_program() || one.has_trap()) && descends_from(one, wrapper);
  };
  const Actor* awaited = find(story, [&](const Actor& one) { return is_app(one) && one.facts.foreground; });
  return awaited != nullptr ? awaited : find(story, is_app);
}

void advise_podinit(const Story& story, Text& fix) {
  fix.add("make podinit the ENTRYPOINT");
  const Actor* command = find(story, [](const Actor& one) { return one.is_command; });
  if (command != nullptr && is_init(*command)) fix.format(" in place of {v}", {command->facts.name.data()});
  if (story.signal != SIGTERM && story.signal != SIGINT) fix.add(", with --stop-signal outside");
}

void advise_handler(const Actor& app, Text& fix) {
  fix.format("give {} a handler for {s}", {Name(app).view(), app.signal});
  if (app.signal != SIGTERM && app.handles(SIGTERM)) fix.add(", or set STOPSIGNAL to SIGTERM");
}

// For a program that the signal does not reach where there is no init.
void advise_on_reaching(const Actor& app, const Story& story, Text& fix) {
  if (!app.handles()) advise_handler(app, fix), fix.add("; then ");
  if (const Actor* reader = reader_above(app, story)) {
    return fix.format("start {} without {}, which takes its output with it when it ends",
                      {Name(app).view(), Name(*reader).view()});
  }
  const Actor* helper = helper_of(app, story);
  if (helper == nullptr && app.facts.foreground && app.facts.input == 0 && app.parent != nullptr &&
      child_of(*app.parent, story, [](const Actor& one) { return one.facts.input != 0; }) == nullptr) {
    fix.format("start {} with exec, or ", {Name(app).view()});
  }
  advise_podinit(story, fix);
  if (helper != nullptr) {
    fix.format(", and set PODINIT_HEAD_START to as long as the save needs {}", {Name(*helper).view()});
  }
}

void explain_dropped_signal(const Actor& command, const Story& story, Finding& found) {
  found.what.format("{} has no handler for {s}, and the kernel drops such a signal to PID 1",
                    {Name(command).view(), command.signal});
  const Actor* app = app_below(command, story);
  if (app != nullptr && (!command.is_program() || (app->handles() && !command.handles(SIGTERM)))) {
    return advise_on_reaching(*app, story, found.fix);
  }
  command.is_program() ? advise_handler(command, found.fix) : advise_podinit(story, found.fix);
}

void explain_stuck_trap(const Actor& script, const Actor& child, const Story& story, Finding& found) {
  found.what.format("{} cannot run its trap for {s} while {} runs",
                    {Name(script).view(), script.signal, Name(child).view()});
  if (!child.facts.is_idler()) return found.fix.format("exec that program in the script; if it is a job, {}", {longer});
  found.fix.add("start that with & and wait for it");
  if (story.as_no_init) found.fix.add(", or "), advise_podinit(story, found.fix);
}

void explain_silent_parent(const Actor& parent, const Actor& child, const Story& story, Finding& found) {
  // One with no handler would have died of it.
  found.what.format(child.handles() ? "{} may never have passed {s} on to {}" : "{} never passed {s} on to {}",
                    {Name(parent).view(), parent.signal, Name(child).view()});
  const bool g_helps = !story.as_no_init && child.facts.group == story.command;
  found.fix.format("pass it on{}; if the child was finishing a job, {}", {g_helps ? ", or use -g" : "", longer});
}

}  // namespace

void explain_failure(const Actor& actor, const Story& story, Finding& found) {
  found.what.format("{} failed in the stop by {s}: it ", {Name(actor).view(), actor.signal});
  add_end(found.what, actor);
  const Actor* reader = reader_above(actor, story);
  const Actor* helper = helper_of(actor, story);
  if (actor.end && actor.end->signal == SIGKILL) {
    found.fix.add("look for an OOM kill, or a parent's time limit: su has one, and --user replaces su");
  } else if (reader != nullptr && reader->ended_at < actor.ended_at) {
    found.what.format(". Its output was a broken pipe by then, since {} had ended", {Name(*reader).view()});
    found.fix.format("start {} without {}", {Name(actor).view(), Name(*reader).view()});
  } else if (helper != nullptr && helper->signalled_at < actor.ended_at) {
    found.what.format(". podinit had stopped {} by then", {Name(*helper).view()});
    found.fix.add(
        "if the save needs that program, set PODINIT_HEAD_START to as long as it takes; if not, fix its handler");
  } else {
    found.fix.add("fix its handler, or that of a child whose status it passes on");
  }
}

void explain_hang(const Actor& actor, const Story& story, Finding& found) {
  const Name name(actor);
  const auto is_original = [](const Actor& one) { return one.at_request && !had_signal(one); };
  if (story.as_no_init && actor.is_command && !actor.signalled && !(actor.facts.is_shell() && actor.ignores())) {
    return explain_dropped_signal(actor, story, found);
  }
  if (!had_signal(actor) && !(story.as_no_init && actor.is_command)) return;
  if (is_init(actor) && child_of(actor, story, had_signal) != nullptr) return;
  // It had its signal late, which is its script's fault.
  if (actor.reason == Reason::server_behind_trap && actor.parent != nullptr && actor.parent->left) return;
  const Actor* in_the_way =
      child_of(actor, story, [](const Actor& one) { return one.at_request && one.facts.foreground; });
  const Actor* restarted = child_of(actor, story, [&](const Actor& one) {
    return !one.at_request && actor.is_program() && one.facts.name == actor.facts.name;
  });
  if (actor.facts.no_permission) {
    found.what.format("{} may not be sent {s}", {name.view(), actor.signal});
    found.fix.add("give the container CAP_KILL");
  } else if (actor.ignores()) {
    found.what.format("{} ignores {s}", {name.view(), actor.signal});
    found.fix.format("give it a handler, or set STOPSIGNAL to the signal that it wants; if it was finishing a job, {}",
                     {longer});
  } else if (in_the_way != nullptr) {
    explain_stuck_trap(actor, *in_the_way, story, found);
  } else if (restarted != nullptr) {
    found.what.format("{} started new workers after {s}, and so takes it for a reload", {name.view(), actor.signal});
    found.fix.add("set STOPSIGNAL to the signal that stops it");
  } else if (const Actor* child = child_of(actor, story, is_original)) {
    explain_silent_parent(actor, *child, story, found);
  } else {
    found.what.format("{} had not ended in time after {s}", {name.view(), actor.signal});
    found.fix.format(
        "if it was still saving, {}; if not, make its handler exit, or set STOPSIGNAL to a signal that ends it",
        {longer});
  }
}

void explain_kill_at_exit(const Actor& actor, const Story& story, Finding& found) {
  found.what.format("{} was still running when PID 1 ended, and the kernel then kills it", {Name(actor).view()});
  if (actor.parent == nullptr || !actor.parent->has_trap() || actor.facts.foreground) {
    return advise_on_reaching(actor, story, found.fix);
  }
  found.fix.format("have the trap of {} pass the signal on and wait, or ", {Name(*actor.parent).view()});
  advise_podinit(story, found.fix);
}

}  // namespace podinit
