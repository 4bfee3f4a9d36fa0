// What one process waits for. Its sockets and locks come first, since the names in wchan vary between kernels.
#include "why/answer.h"

namespace podinit {
namespace {

using Use = Socket::Use;

constexpr int busy_percent = 20;

// Whether wchan holds one of these blank-separated parts of names.
bool sleeps_in(const Waiter& process, Str parts) {
  while (!parts.empty()) {
    if (process.files->wchan.find(take_word(parts)) != Str::npos) return true;
  }
  return false;
}

bool waits_on_one_descriptor(const Waiter& process) {
  return sleeps_in(process, "pipe_ wait_woken tty_read sk_wait unix_stream lock_inode setlk flock");
}

// The first argument of its system call. /proc shows that only to those who may attach a debugger.
const Descriptor* descriptor_in_call(const Waiter& process) {
  if (!waits_on_one_descriptor(process)) return nullptr;
  const std::optional<std::uint64_t> number = parse_hex(skip(word_at(process.files->syscall, 1), 2));
  for (const Descriptor& one : process.files->descriptors) {
    if (static_cast<std::uint64_t>(one.number) == number) return &one;
  }
  return nullptr;
}

// The one in its call if that is known, and otherwise the one with the highest score above 0: of equals, the last that
// was opened.
template <class Score>
void choose_file(Waiter& process, Score score) {
  process.file = descriptor_in_call(process);
  if (process.file != nullptr) return;
  int candidates = 0;
  for (const Descriptor& one : process.files->descriptors) {
    if (score(one) == 0) continue;
    ++candidates;
    const Descriptor* best = process.file;
    if (best == nullptr || std::pair(score(one), one.number) > std::pair(score(*best), best->number)) {
      process.file = &one;
    }
  }
  process.is_unsure = candidates > 1;
}

bool is_terminal_path(Str target) {
  return target.starts_with("/dev/pts/") || target.starts_with("/dev/tty") || target == "/dev/console";
}

bool is_file_path(Str target) { return target.starts_with('/') && stream_id(target) != 0; }

const Descriptor* find_descriptor(const Waiter& process, Str target) {
  for (const Descriptor& one : process.files->descriptors) {
    if (one.target == target) return &one;
  }
  return nullptr;
}

// The other end is nearly always near in age, so the search goes outwards from the process's own place.
template <class Test>
const Waiter* find_nearest(const Answer& answer, std::size_t place, Test test) {
  const Vector<Waiter*>& all = answer.processes();
  constexpr std::size_t farthest = 256;
  for (std::size_t distance = 1; distance <= farthest; ++distance) {
    for (const std::size_t index : {place + distance, place - distance}) {
      if (index < all.size() && test(*all[index])) return all[index];
    }
  }
  return nullptr;
}

void note_socket(Waiter& process, const Socket& socket) {
  if (socket.use == Use::listening) {
    // A Unix socket has port 0, which comes round to the highest.
    if (process.listener == nullptr || socket.port - 1 < process.listener->port - 1) process.listener = &socket;
  } else if (socket.use > Use::other && (process.socket == nullptr || socket.use >= process.socket->use)) {
    const bool are_both_outgoing =
        process.socket != nullptr && process.socket->use == Use::outgoing && socket.use == Use::outgoing;
    process.has_other_peers =
        process.has_other_peers || (are_both_outgoing && process.socket->address != socket.address);
    process.socket = &socket;
  }
}

void find_sockets(const Answer& answer) {
  for (Waiter* process : answer.processes()) {
    for (const Descriptor& one : process->files->descriptors) {
      Socket* socket = answer.sockets().find(one.target);
      if (socket == nullptr) continue;
      socket->has_owner = true;
      // A parent such as Node gives its children Unix sockets for their streams.
      if (socket->use != Use::local || one.number > 2) note_socket(*process, *socket);
    }
  }
  // Where the descriptors are hidden, the tables still show each socket's user.
  for (Waiter* process : answer.processes()) {
    if (!process->hides_descriptors() || process->is_shell() || process->is_idler()) continue;
    for (const Socket& socket : answer.sockets().all()) {
      if (!socket.has_owner && socket.user == process->user) note_socket(*process, socket);
    }
    process->is_unsure = process->socket != nullptr || process->listener != nullptr;
  }
}

// /proc/locks has each holder, and below it those who wait for it. It leaves out a lock whose holder is in another
// container, or was taken by a command that has ended, as `flock 9` does for its script.
void find_lock_waiters(const Answer& answer) {
  const Waiter* holder = nullptr;
  for (Str lines = answer.capture().locks; !lines.empty();) {
    const Str line = take_until(lines, '\n');
    const bool waits = word_at(line, 1) == "->";
    Waiter* process = answer.find(static_cast<Pid>(parse_unsigned(word_at(line, waits ? 5 : 4), 1 << 30).value_or(0)));
    if (!waits) holder = process;
    if (!waits || process == nullptr) continue;
    process->kind = WaitKind::lock;
    process->other = holder;
  }
}

bool waits_for_lock(const Waiter& process) {
  return process.kind == WaitKind::lock || sleeps_in(process, "lock_inode setlk flock");
}

// A script that waits for `flock 9` has the file open too, and does not hold the lock.
bool is_ancestor_of(const Waiter& one, const Waiter& process) {
  const Waiter* above = process.parent;
  while (above != nullptr && above != &one) above = above->parent;
  return above != nullptr;
}

WaitKind explain_lock(const Answer& answer, Waiter& process, std::size_t place) {
  const Waiter* holder = process.other;
  choose_file(process, [&](const Descriptor& one) {
    const bool may_be_it =
        holder == nullptr || holder->hides_descriptors() || find_descriptor(*holder, one.target) != nullptr;
    return is_file_path(one.target) && may_be_it ? (one.number > 2 ? 2 : 1) : 0;
  });
  if (holder != nullptr || process.file == nullptr) return WaitKind::lock;
  process.other = find_nearest(answer, place, [&](const Waiter& one) {
    return find_descriptor(one, process.file->target) != nullptr && !waits_for_lock(one) &&
           !is_ancestor_of(one, process) && !(one.youngest_child != nullptr && waits_for_lock(*one.youngest_child));
  });
  process.is_unsure = process.is_unsure || process.other != nullptr;
  return WaitKind::lock;
}

// A FIFO shows as a path, like any file. A shell that collects a command's output reads a pipe beside its stdin.
WaitKind explain_pipe(const Answer& answer, Waiter& process, std::size_t place) {
  const bool writes = sleeps_in(process, "pipe_write");
  choose_file(process, [&](const Descriptor& one) {
    if (stream_id(one.target) == 0 || (one.writes != writes && one.target.starts_with('p')) || one.number == 2) {
      return 0;
    }
    if (one.number <= 2) return one.number == (writes ? 1 : 0) ? 2 : 0;
    return one.target.starts_with('p') ? 3 : 1;
  });
  if (process.file == nullptr) return WaitKind::input;
  process.other = find_nearest(answer, place, [&](const Waiter& one) {
    return std::ranges::any_of(one.files->descriptors, [&](const Descriptor& end) {
      return end.writes != writes && end.target == process.file->target;
    });
  });
  return process.other != nullptr ? WaitKind::pipe : WaitKind::input;
}

// A program opens /dev/tty itself only to ask, as for a password.
bool reads_terminal(Waiter& process) {
  const bool reads = sleeps_in(process, "wait_woken tty_read");
  const bool has_nothing_else = process.socket == nullptr && process.listener == nullptr && process.children == 0;
  const bool polls = sleeps_in(process, "poll select") && has_nothing_else && process.threads == 1;
  if (!reads && !polls) return false;
  const bool was_unsure = process.is_unsure;
  choose_file(process, [&](const Descriptor& one) {
    return one.target == "/dev/tty" || (one.number == 0 && is_terminal_path(one.target) && has_nothing_else) ? 1 : 0;
  });
  const bool is_so = process.file != nullptr && is_terminal_path(process.file->target);
  process.is_unsure = is_so ? polls && !process.is_shell() : was_unsure;
  if (!is_so) process.file = nullptr;
  return is_so;
}

bool has_socket(const Waiter& process, Use use) { return process.socket != nullptr && process.socket->use == use; }

// A server's event loop may keep a socket to its name server, or be in the midst of one connection among many.
std::optional<WaitKind> unanswered_socket(const Waiter& process) {
  const bool serves = process.listener != nullptr && (process.threads > 1 || sleeps_in(process, "epoll ep_poll"));
  if (has_socket(process, Use::connecting) && (!serves || process.socket->tries > 1)) return WaitKind::connecting;
  if (has_socket(process, Use::dns) && !serves) return WaitKind::dns;
  return std::nullopt;
}

std::optional<WaitKind> open_socket(const Answer& answer, Waiter& process) {
  const Descriptor* in_call = descriptor_in_call(process);
  const Socket* read = in_call != nullptr ? answer.sockets().find(in_call->target) : nullptr;
  if (read != nullptr && read->use > Use::other && read->use != Use::listening) {
    process.socket = read;
    process.has_other_peers = false;
  } else if (process.listener != nullptr && !(has_socket(process, Use::outgoing) && sleeps_in(process, "wait_woken"))) {
    return WaitKind::listening;
  }
  const bool waits_within = process.threads == 1 && sleeps_in(process, "futex");
  if (waits_within && process.listener == nullptr) return std::nullopt;
  const bool is_alone = process.threads == 1 && process.children == 0;
  // musl does not connect the socket of a DNS query.
  if (has_socket(process, Use::asking)) return process.is_unsure = true, WaitKind::dns;
  if (has_socket(process, Use::outgoing) || (has_socket(process, Use::local) && (is_alone || read != nullptr))) {
    return process.is_active ? WaitKind::busy : WaitKind::reply;
  }
  return process.listener != nullptr ? std::optional(WaitKind::listening) : std::nullopt;
}

std::optional<WaitKind> child_or_sleep(const Answer& answer, Waiter& process) {
  const bool may_be_for_child = sleeps_in(process, "sigsuspend sigtimedwait") || process.is_shell();
  if (sleeps_in(process, "do_wait") || (process.children > 0 && may_be_for_child)) {
    return WaitKind::child;
  }
  if (process.is_idler() && process.idles_for == never) return WaitKind::idle;
  if (process.is_idler() && process.idles_for > 0 && process.started > 0) {
    process.time_left = std::max(process.idles_for - (answer.capture().taken_at - process.started), Micros{0});
  }
  return process.is_idler() || sleeps_in(process, "nanosleep") ? std::optional(WaitKind::sleep) : std::nullopt;
}

// A process with one thread does one thing, so that a socket which it has inherited or keeps for later is no wait.
WaitKind explain_process(const Answer& answer, Waiter& process, std::size_t place) {
  if (process.state == 'T' || process.state == 't') return WaitKind::suspended;
  if (waits_for_lock(process)) return explain_lock(answer, process, place);
  if (sleeps_in(process, "wait_for_partner fifo_open")) return WaitKind::fifo;
  if (process.state == 'D' && !waits_in_vfork(process.files->wchan)) {
    // Any process passes through this state, and a parent may have left vfork before its wchan was read.
    const bool has_stood_still = process.wake_ups == 0 && process.cpu_percent == 0;
    if (has_stood_still && process.started + second <= answer.capture().taken_at) return WaitKind::disk;
    if (process.children == 0 && !process.hides_wait()) return WaitKind::busy;
  }
  const std::optional<WaitKind> plain = child_or_sleep(answer, process);
  const bool is_only_that = plain && process.threads == 1;
  if (const auto kind = is_only_that ? std::nullopt : unanswered_socket(process)) return *kind;
  // Under a low CPU limit, a busy process has little CPU time, but it never sleeps.
  if (process.cpu_percent >= busy_percent || (process.state == 'R' && process.wake_ups == 0)) return WaitKind::busy;
  if (sleeps_in(process, "pipe_") && !process.is_idler()) return explain_pipe(answer, process, place);
  if (reads_terminal(process)) return WaitKind::terminal;
  if (is_only_that) return *plain;
  if (const auto kind = open_socket(answer, process)) return *kind;
  if (plain) return *plain;
  if (process.children == 0) return process.is_podinit() ? WaitKind::idle : WaitKind::unknown;
  process.is_unsure = !process.is_podinit();
  return WaitKind::child;
}

}  // namespace

void find_waits(const Answer& answer) {
  find_sockets(answer);
  find_lock_waiters(answer);
  for (std::size_t place = 0; place < answer.processes().size(); ++place) {
    Waiter& process = *answer.processes()[place];
    process.kind = explain_process(answer, process, place);
  }
}

}  // namespace podinit
