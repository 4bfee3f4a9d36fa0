// The phrases for each kind of wait, and the conclusion.
#include "why/words.h"

#include "why/commands.h"

namespace podinit {
namespace {

using Use = Socket::Use;

void add_other(Text& out, const char* pattern, const Waiter& other) {
  out.format(pattern, {Label(other).view(), other.pid});
}

void add_child_wait(Text& out, const Waiter& process) {
  if (process.children == 0) return out.add("waits for a child");  // such as the one that asks
  const bool is_for_youngest = process.children == 1 || (process.is_shell() && !process.waits_for_jobs);
  if (is_for_youngest) return add_other(out, "waits for {}", *process.youngest_child);
  out.format("waits for {} children", {process.children});
}

void add_pipe_wait(Text& out, const Waiter& process) {
  const Descriptor* file = process.file;
  const bool writes = process.files->wchan.find("write") != Str::npos;
  const bool is_stdin = file != nullptr && file->number == 0 && process.other == nullptr;
  if (is_stdin && !file->target.starts_with('/')) return out.add("waits for input on stdin");
  out.add(writes ? "waits to write to " : "waits to read from ");
  file != nullptr && file->target.starts_with('/') ? out.format("the FIFO {v}", {file->target}) : out.add("a pipe");
  if (process.other == nullptr) return out.add(", whose other end is not seen here");
  add_other(out, ", whose other end is {}[{}]", *process.other);
}

void add_lock_wait(Text& out, const Waiter& process) {
  out.format("waits for a lock on {v}", {process.file != nullptr ? process.file->target : "a file"});
  if (process.other == nullptr) return out.add(", whose holder is not seen here");
  add_other(out, ", held by {}[{}]", *process.other);
}

void add_sleep(Text& out, const Waiter& process) {
  if (process.time_left == never) {
    return out.add(process.wake_ups > 0 ? "sleeps, and wakes now and then, as a retry loop inside a program does"
                                        : "sleeps");
  }
  out.format("has {t} left", {std::max(process.time_left / second * second, second)});
  // A pause that outlasts the watch hides its loop.
  const Waiter* script = process.parent;
  if (script == nullptr || !script->is_script() || script->kind == WaitKind::loop ||
      process.started - script->started < process.idles_for) {
    return;
  }
  out.format(", and may be a pause in a loop, since {} had run for {t} before it",
             {Label(*script).view(), (process.started - script->started) / second * second});
}

void add_reply_wait(Text& out, const Waiter& process, Str peer) {
  constexpr int wake_ups_of_a_timer = 4;  // once a second, during the longest watch
  if (peer.empty()) return out.add("waits for a reply on a Unix socket");
  out.format(process.socket->has_unsent ? "waits for {} to take what it has sent" : "waits for a reply from {}",
             {peer});
  if (process.has_other_peers) out.add(" or for another of its peers");
  if (process.wake_ups > wake_ups_of_a_timer) {
    out.format(" (it woke {} times, so data may be flowing)", {process.wake_ups});
  }
}

// The first in resolv.conf, which is asked first.
Str name_server_in(Str resolv_conf) {
  while (!resolv_conf.empty()) {
    Str line = take_until(resolv_conf, '\n');
    if (take_word(line) == "nameserver") return take_word(line);
  }
  return "";
}

}  // namespace

Label::Label(const Waiter& process) { add_label(*this, process.name.data(), process.files->cmdline); }

void Wording::add_peer(Text& out, const Waiter& process) const {
  const Socket* socket = process.socket;
  const bool is_about_it = process.kind == WaitKind::reply || process.kind == WaitKind::dns ||
                           process.kind == WaitKind::connecting || process.kind == WaitKind::listening ||
                           process.kind == WaitKind::busy;
  if (socket == nullptr || !is_about_it) return;
  if (socket->use >= Use::outgoing) return add_address(out, socket->address, answer.capture().is_big_endian);
  const Str server = name_server_in(answer.capture().resolv_conf);
  if (process.kind == WaitKind::dns && !server.empty()) {
    out.format(contains(server, ':') ? "[{v}]:53" : "{v}:53", {server});
  }
}

void Wording::add_repeated(Text& out, const Waiter& process) const {
  if (process.kind != WaitKind::loop) return;
  if (audience == Audience::terminal) {
    return process.repeats.empty() ? add_masked_script(out, process.condition)
                                   : add_masked_command(out, process.repeats);
  }
  Str arguments = process.repeats;
  add_label(out, base_name(program_word(take_until(arguments, '\0'))), process.repeats);
}

void Wording::add_wait(Text& out, const Waiter& process) const {
  FixedText<128> peer;
  add_peer(peer, process);
  if (process.is_unsure) out.add("probably ");
  switch (process.kind) {
    case WaitKind::child: return add_child_wait(out, process);
    case WaitKind::pipe:
    case WaitKind::input: return add_pipe_wait(out, process);
    case WaitKind::idle:
      return out.add(process.is_podinit() ? "runs no command: it is paused, is held or waits for a dependency"
                                          : "only passes time");
    case WaitKind::sleep: return add_sleep(out, process);
    case WaitKind::unknown: return out.add("waits, and /proc does not show for what");
    case WaitKind::listening:
      process.listener->port != 0 ? out.format("is listening on port {}", {process.listener->port})
                                  : out.format("is listening on {v}", {process.listener->address});
      return out.format(peer.empty() ? "" : ", and has a socket open to {}", {peer.view()});
    case WaitKind::reply: return add_reply_wait(out, process, peer.view());
    case WaitKind::busy:
      out.format("is busy, with {} % of a CPU{}",
                 {process.cpu_percent, process.state == 'D' ? ", and uses a disk" : ""});
      return out.format(peer.empty() ? "" : ", and is connected to {}", {peer.view()});
    case WaitKind::loop: {
      FixedText<384> command;
      add_repeated(command, process);
      return out.format(command.empty() ? "is in a loop that sleeps; no other command was seen in it"
                                        : "is in a loop that repeats {}",
                        {command.view()});
    }
    case WaitKind::terminal:
      return out.format("waits for input from the terminal{}",
                        {process.file->target == "/dev/tty" ? ", such as a password" : ""});
    case WaitKind::fifo: return out.add("waits to open a FIFO that nobody has opened at its other end");
    case WaitKind::dns:
      return out.format("waits for a DNS answer from {}", {peer.empty() ? "a name server" : peer.view()});
    case WaitKind::connecting:
      return out.format("is connecting to {}, with no answer after {} {}",
                        {peer.view(), process.socket->tries, process.socket->tries == 1 ? "try" : "tries"});
    case WaitKind::lock: return add_lock_wait(out, process);
    case WaitKind::disk:
      out.add("is in disk wait: a disk or a file server has not answered");
      return out.format(process.hides_wait() ? "" : " (in the kernel's {v})", {process.files->wchan});
    case WaitKind::suspended: return out.add(process.state == 't' ? "is suspended by a debugger" : "is suspended");
  }
}

const char* Wording::heading() const {
  const WaitKind kind = answer.cause() != nullptr ? answer.cause()->kind : WaitKind::unknown;
  if (kind == WaitKind::idle && answer.cause()->is_podinit()) return "no cause seen";
  if (kind == WaitKind::idle || kind == WaitKind::listening) return "not stuck";
  return kind == WaitKind::unknown || kind == WaitKind::child ? "no cause seen" : "likely cause";
}

void Wording::add_conclusion(Text& out) const {
  const Waiter* cause = answer.cause();
  if (cause == nullptr) return out.add("/proc shows no other process");
  // A FIFO that is not open yet shows only among the arguments.
  const bool needs_arguments = cause->kind == WaitKind::fifo && audience == Audience::terminal && !cause->is_shell();
  needs_arguments ? add_masked_command(out, cause->files->cmdline) : out.add(Label(*cause).view());
  out.add(' ');
  if (cause->kind == WaitKind::connecting) {
    out.add(cause->is_unsure ? "probably cannot reach " : "cannot reach ");
    add_peer(out, *cause);
  } else {
    add_wait(out, *cause);
  }
  out.format("{v}", {about_peer});
}

}  // namespace podinit
