#include "control/connection.h"

#include <sys/time.h>

#include <algorithm>

#include "os/clock.h"
#include "proc/container.h"

namespace podinit {
namespace {

constexpr Micros patience = 10 * second;

struct Candidate {
  Fd socket;
  Pid pid = 0;
  char greeting = 0;
  std::int64_t rank = 0;
  uid_t user = 0;
  bool listens_elsewhere = false;
  bool listens_unseen = false;
  bool is_busy = false;
};

// A caller that came by exec gets the container's own init, which is the oldest. With nested podinits, or several on
// one host, any other gets the nearest above it, or else the last one started.
// Another user's comes after all those, since any process can listen under such a name.
std::int64_t rank_of(Pid pid, uid_t user) {
  constexpr std::int64_t tier = std::int64_t{1} << 60;
  constexpr std::int64_t above_any_pid = 1 << 22;
  const std::int64_t birth = read_stat(pid).value_or(ProcStat{}).started / start_time_step * above_any_pid + pid;
  const std::int64_t trusted = pid == 1 || user == 0 || user == ::geteuid() ? tier : 0;
  if (came_by_exec()) return trusted + tier - birth;
  const std::optional<int> generations = pid != 1 ? generations_up_to(pid) : std::nullopt;
  return generations ? 3 * tier - *generations : trusted + birth;
}

// `wait` is below a second. A place in a full queue goes to whoever waits for it in the kernel, not to one who polls.
Result<Fd> connect_to(Str name, Micros wait) {
  TRY_LET(socket, Fd::adopt(SYS(socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | (wait == 0 ? SOCK_NONBLOCK : 0), 0)));
  const timeval limit{0, static_cast<suseconds_t>(wait)};
  TRY(SYS(setsockopt, socket.get(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit));
  TRY(ask_for_senders(socket.get()));
  const AbstractAddress address(name);
  TRY(SYS(connect, socket.get(), address.get(), address.size));
  return socket;
}

// Takes the socket in this line of /proc/net/unix if it is a better choice. True if it was only too busy.
bool consider(Str line, Micros wait, Candidate& best) {
  for (int field = 0; field < 3; ++field) take_word(line);
  if (take_word(line) != "00010000") return false;  // listening
  for (int field = 0; field < 3; ++field) take_word(line);
  Str rest = skip(line, 1);
  if (!line.starts_with('@') || !take_prefix(rest, socket_prefix)) return false;
  const auto pid = static_cast<Pid>(parse_unsigned(take_until(rest, '/'), std::numeric_limits<Pid>::max()).value_or(0));
  if (const Result<bool> here = in_this_container(pid); !here.value_or(false)) {
    const bool hidden = !here && pid != 0 && SYS(kill, pid, 0).code() != ESRCH;
    (hidden ? best.listens_unseen : best.listens_elsewhere) = true;
    return false;
  }
  Result<Fd> connected = connect_to(skip(line, 1), wait);
  Fd* const socket = connected.get();
  if (socket == nullptr) return connected.code() == EAGAIN;
  // Where the kernel names the listener, one that cannot win is not waited for.
  const std::optional<ucred> peer = peer_of(socket->get());
  if (peer && (peer->pid != pid || rank_of(pid, peer->uid) <= best.rank)) return false;
  // The greeting has to come from `pid` itself. Whoever once listened may be gone, and its pid reused.
  char greeting = 0;
  ucred sender{};
  if (!wait_for(socket->get(), POLLIN, patience) ||
      read_with_sender(socket->get(), {&greeting, 1}, sender).value_or(0) != 1) {
    return false;
  }
  const uid_t user = peer.value_or(sender).uid;
  const std::int64_t rank = rank_of(pid, user);
  if (sender.pid == pid && rank > best.rank) best = {std::move(*socket), pid, greeting, rank, user};
  return false;
}

Result<Candidate> find_podinit(Micros give_up_at) {
  Candidate best;
  bool busy = true;
  // The first pass waits for no queue, since anyone can keep one full under such a name. Later ones come ever more
  // slowly, to leave the processors to the callers that have a place.
  for (Micros pause = 0; busy && best.pid == 0 && time_until(give_up_at) > 0;
       pause = std::min(2 * pause + millisecond, second / 4)) {
    sleep_for(pause);
    busy = false;
    TRY_LET(table, open_file("/proc/self/net/unix"));  // with subset=pid there is no /proc/net
    FixedText<256> line;
    std::array<char, 4096> buffer;
    for (Str text; !(text = read_all(table.get(), buffer).value_or("")).empty();) {
      for (const char c : text) {
        if (c != '\n') line.add(c);
        if (c != '\n') continue;
        busy = consider(line.view(), pause, best) || busy;
        line.cut_to(0);
      }
    }
  }
  best.is_busy = busy;
  return best;
}

bool receive(int socket, std::span<char> into) {
  while (!into.empty() && wait_for(socket, POLLIN, patience)) {
    const int count = SYS(read, socket, into.data(), into.size()).value_or(0);
    if (count == 0) break;
    into = into.subspan(static_cast<std::size_t>(count));
  }
  return into.empty();
}

}  // namespace

std::optional<Reply> ask_podinit(Str line, Log& log) {
  const Micros give_up_at = read_clock() + patience;
  Result<Candidate> found = find_podinit(give_up_at);
  const Candidate* podinit = nullptr;
  // In a flood of clients, a slot may be lost before the request is read. Nothing has happened then.
  for (; (podinit = found.get()) != nullptr && podinit->greeting == greeting_welcome;
       found = find_podinit(give_up_at)) {
    const int socket = podinit->socket.get();
    ReplyHeader header;
    if (!SYS(send, socket, line.data(), line.size(), MSG_NOSIGNAL)) continue;
    if (!receive(socket, {reinterpret_cast<char*>(&header), sizeof header})) continue;
    Reply reply{podinit->pid, static_cast<int>(header.status & 0xff), {}, Pages(longest_reply)};
    if (header.size >= reply.storage.as().size()) break;
    reply.body = reply.storage.as().first(header.size);
    if (receive(socket, reply.body)) return reply;
    break;
  }
  const bool refused = podinit != nullptr && podinit->greeting == greeting_refused;
  if (podinit == nullptr) {
    log.error("cannot look for podinit: /proc/self/net/unix: {e}", {found.code()});
  } else if (!refused && (podinit->is_busy || time_until(give_up_at) == 0)) {
    log.error("podinit has not answered in {t}: it is suspended, or has too many callers", {patience});
  } else if (refused && ::geteuid() != 0 && ::geteuid() != podinit->user) {
    log.error("{}", {refusal});
  } else if (refused || podinit->listens_unseen) {
    log.error(
        "permission denied: /proc hides podinit and ctl from each other, so they may be in different containers; "
        "mount it without hidepid, or with gid= a group of podinit's user");
  } else if (podinit->listens_elsewhere) {
    log.error(
        "no podinit answers in this container, but one listens in another container; ctl has to run there: "
        "kubectl podinit ctl POD -c CONTAINER VERB, or kubectl exec POD -c CONTAINER -- /podinit ctl VERB");
  } else {
    log.error("no podinit answers in this container: it listens only with --hold, --hold-file or --control");
  }
  return std::nullopt;
}

}  // namespace podinit
