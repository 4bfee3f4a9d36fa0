// Finds the processes that keep starting one command, from the children that came and went during the watch.
#include "why/answer.h"
#include "why/commands.h"

namespace podinit {
namespace {

bool has_ended(const Answer& answer, const ProcStat& child) {
  const Waiter* now = answer.find(child.pid);
  return now == nullptr || now->started != child.started;
}

// A server's children come and go with its requests.
bool may_loop(const Waiter* process) {
  return process != nullptr && process->listener == nullptr &&
         (process->kind == WaitKind::child || process->kind == WaitKind::pipe || process->kind == WaitKind::sleep ||
          process->kind == WaitKind::unknown || (process->kind == WaitKind::busy && process->is_shell()));
}

// A script with a #! line has its own name, and its interpreter before it among the arguments.
Str without_interpreter(Str arguments, Str name) {
  Str rest = arguments;
  for (int place = 0; place < 3; ++place) {
    const Str command = rest;
    if (first(base_name(take_until(rest, '\0')), 15) == name) return command;
  }
  return arguments;
}

// Notes a child that runs a program of its own. It is a loop for certain once two have had one command line.
void note_child(Waiter& parent, Facts child, Str arguments, bool is_another) {
  if (child.forked || arguments.empty()) return;
  classify(child, arguments, true);
  arguments = without_interpreter(arguments, child.name.data());
  Str& noted = child.program == Program::sleep ? parent.pause : parent.repeats;
  if (is_another && noted == arguments) parent.is_unsure = false, parent.kind = WaitKind::loop;
  // A glimpse of a process that is just ending may show only the start of its arguments.
  if (noted.empty() || (parent.kind != WaitKind::loop && !noted.starts_with(arguments))) noted = arguments;
}

// Some shells sleep with no child.
bool is_pausing(const Waiter& process) {
  const Waiter* child = process.youngest_child;
  return process.kind == WaitKind::sleep ||
         (child != nullptr && child->program == Program::sleep && child->kind == WaitKind::sleep);
}

}  // namespace

void find_loops(const Answer& answer) {
  for (const ProcessFiles& files : answer.capture().earlier) {
    const std::optional<ProcStat> child = parse_stat(files.stat);
    Waiter* parent = child && has_ended(answer, *child) ? answer.find(child->parent_pid) : nullptr;
    if (parent == nullptr || !(may_loop(parent) || parent->kind == WaitKind::loop)) continue;
    note_child(*parent, {*child}, files.cmdline, child->pid != parent->last_ended_child);
    if (!child->forked) parent->last_ended_child = child->pid;
  }
  for (Waiter* process : answer.processes()) {
    if (!may_loop(process) && process->kind != WaitKind::loop) continue;
    const bool ran_another = !process->repeats.empty();
    const Waiter* child = process->youngest_child;
    if (child != nullptr) note_child(*process, *child, child->files->cmdline, true);
    if (!ran_another && process->is_script() && (is_pausing(*process) || process->kind == WaitKind::loop)) {
      process->condition = loop_condition(process->files->cmdline);
    }
    if (process->kind != WaitKind::loop && is_pausing(*process) && (ran_another || !process->condition.empty())) {
      process->kind = WaitKind::loop;
      process->is_unsure = true;
    }
    if (process->kind != WaitKind::loop) process->repeats = {};
  }
}

}  // namespace podinit
