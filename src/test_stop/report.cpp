#include "test_stop/report.h"

#include "test_stop/findings.h"

namespace podinit {
namespace {

constexpr std::size_t most_columns = 100;
constexpr std::size_t most_rows = 40;  // in a section
constexpr std::size_t deepest_indent = 20;

using Words = FixedText<512>;

struct Name : FixedText<96> {
  explicit Name(const Actor* actor) {
    if (actor != nullptr) format("{v}[{}]", {actor->facts.name.data(), actor->facts.pid});
  }
};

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

void add_end(Text& words, const Actor& actor) {
  if (actor.left || !actor.end) return words.add(actor.left ? "is killed" : "ends");
  const ChildChange& end = *actor.end;
  words.format(end.signal != 0 ? "dies of {s}" : "exits with {}", {end.signal != 0 ? end.signal : end.status});
}

class Writer {
 public:
  Writer(const Story& story, LogFormat format, Text& out) : story_(story), json_(format == LogFormat::json), out_(out) {
    for (const Actor& actor : story.actors) column_ = std::max(column_, indent_of(actor) + Name(&actor).size() + 2);
    column_ = std::min(column_, most_columns / 2 - 10);
  }

  void write() {
    if (!json_) out_.format("podinit: test stop by {s}\n", {story_.signal});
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
      const bool is_bad = kind == "fault" || (kind == "verdict" && !story_.is_clean());
      out_.format(R"({"program":"podinit","level":{j},"kind":{j},"msg":{j})", {is_bad ? "error" : "info", kind, words});
      if (actor != nullptr) out_.format(R"(,"pid":{},"name":{j})", {actor->facts.pid, actor->facts.name.data()});
      return out_.format("{}}\n", {keys});
    }
    if (++rows_ > most_rows) return;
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
      lead.format("{}  ", {Name(&actor).view()});
      pad(lead, column_);
      // bash catches SIGINT with no trap.
      const char* handling = actor.facts.is_script() && actor.signal != SIGINT ? "has a trap for" : "catches";
      if (!actor.handles) handling = actor.ignores ? "ignores" : "has no handler for";
      const Words words("{} {s}{}", {handling, actor.signal, actor.is_bystander ? "; a bystander" : ""});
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
    if (!actor.signalled && actor.reason) words.format(" (left alone: {})", {words_for(*actor.reason)});
    Words lead("  {t} ", {moment.at});
    pad(lead, 9);
    lead.format("{}  ", {Name(&actor).view()});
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
    for (const Actor& actor : story_.actors) {
      const char* why = actor.is_command ? why_it_needs_an_init(actor, story_) : nullptr;
      if (why != nullptr) {
        note(&actor, "with no init, {} would sit out the grace period: {}", {Name(&actor).view(), why});
      }
      if (saved_nothing(actor)) note(&actor, "{} has no handler, and so saved nothing", {Name(&actor).view()});
    }
    const auto unseen = std::ranges::count_if(story_.actors, ended_unseen);
    if (unseen == 0) return;
    const Actor* first = std::ranges::find_if(story_.actors, ended_unseen);
    note(first,
         unseen == 1 ? "only its parent saw whether {} failed" : "only their parents saw whether {} and {} more failed",
         {Name(first).view(), unseen - 1});
  }

  void fault(const Actor* actor, Str what, Str mend) {
    row("fault", actor, "fault:   ", what, Words(R"(,"mend":{j})", {mend}).view());
    if (!json_ && rows_ <= most_rows) out_.format("mend:    {}\n", {mend});
    ++faults_;
  }

  void write_faults() {
    if (story_.start == Story::Start::missed) {
      fault(nullptr, Words("the command ended with {} before the stop was due", {story_.command_status}).view(),
            "test sooner, or give the command what it needs to keep running");
    }
    if (story_.start == Story::Start::interrupted) {
      fault(nullptr, "a signal or --timeout ended the run before the stop was due", "let the test run to its end");
    }
    if (story_.start == Story::Start::unmet) fault(nullptr, "the target did not come up", "raise --wait-timeout");
    for (const Actor& actor : story_.actors) {
      const Fault found = fault_of(actor, story_);
      if (found.what == nullptr) continue;
      Words what(found.what, {Name(&actor).view(), actor.signal, Name(found.child).view()});
      if (actor.failed) what.add(": it "), add_end(what, actor);
      fault(&actor, what.view(), found.mend);
    }
    if (faults_ == 0 && story_.time_up_after != never) {
      fault(nullptr, "the stop had not ended in time",
            "allow a longer grace period, or check --stop-delay and --rewrite");
    }
  }

  void write_verdict() {
    const bool clean = story_.is_clean();
    const bool killed = story_.time_up_after != never;
    const char* pattern = killed ? "FAIL, podinit had to kill what was left after {t}" : "FAIL, no clean stop";
    const Words words(clean ? "PASS, a clean stop in {t}" : pattern, {killed ? story_.time_up_after : story_.took});
    const Words keys(R"(,"clean":{},"ms":{})", {clean ? "true" : "false", story_.took / millisecond});
    row("verdict", nullptr, "verdict: ", words.view(), keys.view());
  }

  const Story& story_;
  bool json_;
  Text& out_;
  std::size_t column_ = 0;  // where the words about a process begin
  std::size_t rows_ = 0;    // in this section
  int faults_ = 0;
};

}  // namespace

void write_report(const Story& story, LogFormat format, Text& out) { Writer(story, format, out).write(); }

}  // namespace podinit
