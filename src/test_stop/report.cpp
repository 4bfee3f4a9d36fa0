#include "test_stop/report.h"

#include <algorithm>
#include <utility>

namespace podinit {
namespace {

constexpr std::size_t most_columns = 100;
constexpr std::size_t most_rows = 40;  // in a section
constexpr std::size_t deepest_indent = 20;

std::size_t indent_of(const Actor& actor) {
  std::size_t indent = 2;
  for (const Actor* above = actor.parent; above != nullptr && indent < deepest_indent; above = above->parent) {
    indent += 2;
  }
  return indent;
}

void pad(Text& text, std::size_t width) {
  while (text.size() < width) text.add(' ');
}

// Why the command would run until it is killed as PID 1; null if it would not.
const char* why_it_needs_an_init(const Actor& command, const Story& story) {
  const auto was_in_the_way = [&](const Actor& one) {
    return one.parent == &command &&
           (one.reason == Reason::idler_behind_trap || one.reason == Reason::server_behind_trap);
  };
  if (!command.handles()) return "it has no handler";
  return std::ranges::any_of(story.actors, was_in_the_way) ? "its trap was stuck" : nullptr;
}

// Programs first, each name once, as far as there is room.
void add_what_ran(Text& words, const Story& story, std::size_t room) {
  const char* lead = "; it ran ";
  for (const bool programs : {true, false}) {
    for (const Actor& actor : story.actors) {
      const auto is_named = [&](const Actor& one) { return one.at_request && one.facts.name == actor.facts.name; };
      if (actor.is_program() != programs || std::ranges::find_if(story.actors, is_named) != &actor) continue;
      const FixedText<96> name("{}{v}", {std::exchange(lead, ", "), actor.facts.name.data()});
      if (words.size() + name.size() + Str(", ...").size() > room) return words.add(", ...");
      words.add(name.view());
    }
  }
}

class Writer {
 public:
  Writer(const Story& story, LogFormat format, Text& out) : story_(story), json_(format == LogFormat::json), out_(out) {
    for (const Actor& actor : story.actors) column_ = std::max(column_, indent_of(actor) + Name(actor).size() + 2);
    column_ = std::min(column_, most_columns / 2 - 10);
  }

  Grade write() {
    const char* mode = story_.as_no_init ? ", as the image is shipped" : "";
    if (!json_) out_.format("podinit: test stop by {s}{}\n", {story_.signal, mode});
    begin_section("processes:\n", !story_.actors.empty());
    write_tree(nullptr);
    begin_section("timeline:\n", !story_.moments.empty());
    for (const Moment& moment : story_.moments) write_moment(moment);
    begin_section();
    write_notes();
    begin_section();
    write_faults();
    begin_section();
    write_verdict();
    return grade_;
  }

 private:
  void begin_section(Str heading = "", bool is_shown = false) {
    if (rows_ > most_rows) out_.add("  and more\n");
    rows_ = 0;
    if (is_shown && !json_) out_.add(heading);
  }

  // `lead` is for text alone, and `keys` for JSON. Words that do not fit go on below their beginning.
  void row(Str kind, const Actor* actor, Str lead, Str words, Str keys = "") {
    if (json_) {
      const char* level = kind == "doubt" || (kind == "verdict" && grade_ == Grade::unsure) ? "warning" : "info";
      if (kind == "fault" || (kind == "verdict" && grade_ == Grade::fail)) level = "error";
      out_.format(R"({"program":"podinit","level":{j},"kind":{j},"msg":{j})", {level, kind, words});
      if (actor != nullptr) out_.format(R"(,"pid":{},"name":{j})", {actor->facts.pid, actor->facts.name.data()});
      return out_.format("{}}\n", {keys});
    }
    if (++rows_ <= most_rows) wrap(lead, words);
  }

  void wrap(Str lead, Str words) {
    FixedText<2 * most_columns> line;
    line.add(lead);
    for (const std::size_t margin = std::min(lead.size(), most_columns / 2); !words.empty();) {
      const Str word = take_word(words);
      if (line.size() + word.size() > most_columns) {
        out_.format("{}\n", {first(line.view(), line.size() - 1)});
        line.cut_to(0);
        pad(line, margin);
      }
      line.format("{} ", {word});
    }
    out_.format("{}\n", {first(line.view(), line.size() - 1)});
  }

  void write_tree(const Actor* parent) {
    for (const Actor& actor : story_.actors) {
      if (actor.parent != parent || !actor.at_request) continue;
      Words lead;
      pad(lead, indent_of(actor));
      lead.format("{}  ", {Name(actor).view()});
      pad(lead, column_);
      // bash catches SIGINT with no trap.
      const char* handling = actor.facts.is_script() && actor.signal != SIGINT ? "has a trap for" : "catches";
      if (!actor.handles()) handling = has_signal(actor.facts.ignored, actor.signal) ? "ignores" : "has no handler for";
      const Words words("{} {s}{}", {handling, actor.signal, actor.is_bystander ? "; a daemon or exec session" : ""});
      row("process", &actor, lead.view(), words.view(),
          Words(R"(,"ppid":{})", {parent != nullptr ? parent->facts.pid : 0}).view());
      write_tree(&actor);
    }
  }

  void write_moment(const Moment& moment) {
    const Actor& actor = *moment.actor;
    Words words;
    if (moment.signal != 0) {
      words.format("gets {s}: {}", {moment.signal, words_for(moment.reason)});
    } else {
      add_end(words, actor);
    }
    if (!actor.signalled && actor.reason && !story_.as_no_init) {
      words.format(" (left alone: {})", {words_for(*actor.reason)});
    }
    Words lead("  {t} ", {moment.at});
    pad(lead, 9);
    lead.format("{}  ", {Name(actor).view()});
    pad(lead, column_ + 7);
    Words keys(R"(,"ms":{})", {moment.at / millisecond});
    if (moment.signal != 0 || actor.end) {
      keys.format(moment.signal != 0 ? R"(,"signal":{})" : R"(,"status":{})",
                  {moment.signal != 0 ? moment.signal : actor.end->status});
    }
    row(moment.signal != 0 ? "signal" : "end", &actor, lead.view(), words.view(), keys.view());
  }

  void note(const Actor* actor, const char* pattern, Args args = {}) {
    row("note", actor, "note:    ", Words(pattern, args).view());
  }

  void write_notes() {
    if (story_.is_blind) note(nullptr, "/proc does not show the processes");
    if (story_.is_crowded()) note(nullptr, "there were more processes than a test can follow");
    // What a process waits for is not why a stop hangs if the signal has reached nobody.
    const bool went_unheard = story_.time_up_after != never && std::ranges::none_of(story_.actors, &Actor::signalled);
    if (!story_.cause.empty() && !went_unheard) note(nullptr, "{}", {story_.cause.view()});
    for (const Expectation& one : story_.expectations) {
      if (one.is_up) note(nullptr, "a check passed after the stop: {v}", {one.words.data()});
    }
    for (const Actor& actor : story_.actors) {
      const char* why = actor.is_command && !story_.as_no_init ? why_it_needs_an_init(actor, story_) : nullptr;
      if (why != nullptr) {
        note(&actor, "with no init, {} would run until it is killed: {}", {Name(actor).view(), why});
      }
    }
    const auto unseen = std::ranges::count_if(story_.actors, ended_unseen);
    if (unseen == 0 || work_was_saved(story_)) return;
    const Actor* first = std::ranges::find_if(story_.actors, ended_unseen);
    note(first,
         unseen == 1 ? "only its parent saw whether {} failed" : "only their parents saw whether {} and {} more failed",
         {Name(*first).view(), unseen - 1});
  }

  // In JSON, the fix has the key "mend".
  void fault(const Actor* actor, Str what, Str fix, Grade grade = Grade::fail) {
    const bool is_sure = grade == Grade::fail;
    row(is_sure ? "fault" : "doubt", actor, is_sure ? "fault:   " : "doubt:   ", what,
        Words(R"(,"mend":{j})", {fix}).view());
    if (!json_ && rows_ <= most_rows) wrap("fix:     ", fix);
    ++faults_;
  }

  void write_faults() {
    if (story_.start == Story::Start::missed) {
      fault(nullptr,
            Words("the command ended with {} before the stop was due",
                  {story_.command_end.value_or(ChildChange{}).status})
                .view(),
            "test sooner, or give the command what it needs to keep running");
    }
    if (story_.start == Story::Start::interrupted) {
      fault(nullptr, "a signal or --timeout ended the run before the stop was due", "let the test run to its end");
    }
    if (story_.start == Story::Start::unmet) fault(nullptr, "the target did not come up", "raise --wait-timeout");
    write_findings(Grade::fail);
    if (faults_ == 0 && story_.time_up_after != never) {
      fault(nullptr, "the stop had not ended in time",
            story_.signal == SIGTERM || story_.signal == SIGINT
                ? "allow a longer grace period, or check --stop-delay and --rewrite"
                : "give podinit --stop-signal outside, or allow a longer grace period");
    }
    // Beside a fault, a doubt would only distract.
    if (faults_ == 0) write_findings(Grade::unsure);
    const char* fix = faults_ == 0 ? "if the check is right, make the handler finish its save before it exits, or "
                                     "raise the time limit of a parent that kills it"
                                   : "fix what is named above";
    for (const Expectation& one : story_.expectations) {
      if (!one.is_up) fault(nullptr, Words("a check failed after the stop: {v}", {one.words.data()}).view(), fix);
    }
  }

  void write_findings(Grade grade) {
    for (const Actor& actor : story_.actors) {
      Finding found;
      examine(actor, story_, found);
      if (found.grade == grade) fault(&actor, found.what.view(), found.fix.view(), grade);
    }
  }

  void write_verdict() {
    constexpr Str lead = "verdict: ";
    constexpr std::array names{"PASS", "FAIL", "UNSURE"};
    constexpr std::array patterns{"{}, a clean stop in {t}", "{}, no clean stop",
                                  "{}, a stop in {t} that may lose work"};
    const auto index = static_cast<std::size_t>(grade_);
    const bool killed = story_.time_up_after != never;
    Words words(killed ? "{}, killed after {t}" : patterns[index],
                {names[index], killed ? story_.time_up_after : story_.took});
    add_what_ran(words, story_, most_columns - lead.size());
    const Words keys(R"(,"verdict":{j},"clean":{},"ms":{})",
                     {names[index], grade_ == Grade::pass ? "true" : "false", story_.took / millisecond});
    row("verdict", nullptr, lead, words.view(), keys.view());
  }

  const Story& story_;
  Grade grade_ = grade_of(story_);
  bool json_;
  Text& out_;
  std::size_t column_ = 0;  // where the words about a process begin
  std::size_t rows_ = 0;    // in this section
  int faults_ = 0;
};

}  // namespace

Grade write_report(const Story& story, LogFormat format, Text& out) { return Writer(story, format, out).write(); }

}  // namespace podinit
