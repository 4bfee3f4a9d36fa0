// A whole answer: as a tree that fits on a screen, and as JSON.
#include <utility>

#include "why/words.h"

namespace podinit {
namespace {

constexpr int most_rows = 30;
constexpr std::size_t least_column = 16;
constexpr std::size_t most_column = 40;

// In the order of WaitKind.
constexpr Str kind_names =
    "child pipe idle sleep unknown listening input reply busy loop terminal fifo dns connecting lock disk suspended";

Str name_of(WaitKind kind) { return word_at(kind_names, static_cast<int>(kind)); }

// Calls `visit` with each thing that could not be read.
template <class Visit>
void for_each_gap(const Answer& answer, Visit visit) {
  int hidden_descriptors = 0;
  int hidden_waits = 0;
  for (const Waiter* process : answer.processes()) {
    if (process->kind <= WaitKind::sleep && !process->is_unsure) continue;  // its name or its children tell enough
    hidden_descriptors += process->hides_descriptors() ? 1 : 0;
    hidden_waits += process->hides_wait() && !process->hides_descriptors() ? 1 : 0;
  }
  const auto count = [&](const char* pattern, int processes) {
    if (processes > 0) visit(Phrase(pattern, {processes, processes == 1 ? "process" : "processes"}).view());
  };
  count("the files and sockets of {} {}; the kernel shows those only to the same user", hidden_descriptors);
  count("the kernel's wait channel of {} {}, so a lock, a pipe or a terminal would not show", hidden_waits);
  if (answer.capture().tcp.empty()) visit("the table of sockets");
  if (answer.capture().is_partial) visit("all processes and descriptors: there are too many");
}

class Tree {
 public:
  Tree(const Wording& wording, Text& out) : wording_(wording), out_(out) {}

  // Once to learn the width of the names, and once to write.
  std::size_t write() {
    for (const bool writes : {false, true}) {
      writes_ = writes;
      rows_ = 0;
      shown_ = 0;
      for (const Waiter* process : wording_.answer.processes()) {
        if (process->parent == nullptr) write_group(*process, 1, 1, 0);
      }
    }
    const std::size_t all = wording_.answer.processes().size();
    if (shown_ < all) out_.format("and {} more processes, which the JSON lists\n", {all - shown_});
    return column_;
  }

 private:
  // `first` stands for `alike` siblings, below each of `times` parents.
  void write_group(const Waiter& first, std::size_t alike, std::size_t times, std::size_t depth) {
    if (++rows_ > most_rows) return;
    shown_ += alike * times;
    Phrase row;
    for (std::size_t level = 0; level < std::min(depth, most_column / 4); ++level) row.add("  ");
    row.format(alike > 1 ? "{}[{}] and {} alike" : "{}[{}]", {Label(first).view(), first.pid, alike - 1});
    column_ = std::clamp(row.size() + 2, column_, most_column);
    if (writes_) {
      do {
        row.add(' ');
      } while (row.size() < column_);
      wording_.add_wait(row, first);
      out_.format("{}{}\n", {row.view(), first.parent == nullptr && first.is_by_exec() ? " (an exec session)" : ""});
    }
    for (const Waiter* child = first.first_child; child != nullptr && rows_ < most_rows; child = child->next_sibling) {
      const Waiter* one = first.first_child;
      while (one->shape != child->shape) one = one->next_sibling;
      if (one != child) continue;
      std::size_t count = 0;
      for (; one != nullptr; one = one->next_sibling) count += one->shape == child->shape ? 1U : 0U;
      write_group(*child, count, alike * times, depth + 1);
    }
  }

  const Wording& wording_;
  Text& out_;
  std::size_t column_ = least_column;
  std::size_t shown_ = 0;
  int rows_ = 0;
  bool writes_ = false;
};

void add_json_text(Text& out, const char* key, Str text) {
  if (!text.empty()) out.format(R"(,"{}":{j})", {key, text});
}

void add_json_wait(Text& out, const Wording& wording, const Waiter& process) {
  out.format(R"("pid":{},"ppid":{},"name":{j},"wait":{j})",
             {process.pid, process.parent_pid, Label(process).view(), name_of(process.kind)});
  Phrase text;
  wording.add_wait(text, process);
  add_json_text(out, "detail", text.view());
  text.cut_to(0);
  wording.add_peer(text, process);
  add_json_text(out, "peer", text.view());
  const Str path = process.file != nullptr ? process.file->target : "";
  add_json_text(out, "path", path.starts_with('/') ? first(path, 256) : "");
  if (process.other != nullptr) out.format(R"(,"other_pid":{})", {process.other->pid});
}

}  // namespace

void Wording::write_text(Text& out) const {
  const std::size_t column = Tree(*this, out).write();
  const auto begin_line = [&](Str lead) {
    const std::size_t start = out.size();
    out.format("{}:", {lead});
    for (std::size_t width = out.size() - start; width < column; ++width) out.add(' ');
  };
  for_each_gap(answer, [&](Str gap) {
    begin_line("cannot read");
    out.format("{}\n", {gap});
  });
  begin_line(heading());
  add_conclusion(out);
  out.add('\n');
}

void Wording::write_json(Text& out) const {
  FixedText<1024> conclusion;
  add_conclusion(conclusion);
  out.format(R"({"verdict":{j},"conclusion":{j},"cause":)", {heading(), conclusion.view()});
  out.add(answer.cause() != nullptr ? "{" : "null");
  if (answer.cause() != nullptr) add_json_wait(out, *this, *answer.cause());
  out.add(answer.cause() != nullptr ? R"(},"cannot_read":[)" : R"(,"cannot_read":[)");
  const char* comma = "";
  for_each_gap(answer, [&](Str gap) { out.format("{}{j}", {std::exchange(comma, ","), gap}); });
  out.add(R"(],"processes":[)");
  comma = "{";
  for (const Waiter* process : answer.processes()) {
    out.add(std::exchange(comma, ",{"));
    add_json_wait(out, *this, *process);
    out.add('}');
  }
  out.add("]}\n");
}

}  // namespace podinit
