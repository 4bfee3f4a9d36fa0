#include "control/connection.h"

#include <cstring>

#include "os/clock.h"

namespace podinit {
namespace {

constexpr Micros patience = 10 * second;

struct Candidate {
  Fd socket;
  Pid pid = 0;
  char greeting = 0;
  int rank = 0;
  bool listens_elsewhere = false;
};

// With nested podinits, or several on one host: the nearest above the caller, or else the last one started.
// Another user's comes after all those, since any process can listen under such a name.
int rank_of(Pid pid, uid_t user) {
  constexpr int deepest = 256;
  Pid above = ::getppid();
  for (int depth = 0; above > 1 && depth < deepest; ++depth) {
    if (above == pid) return std::numeric_limits<int>::max() - depth;
    std::array<char, 1024> buffer;
    const Str stat = read_file(FixedText<32>("/proc/{}/stat", {above}).c_str(), buffer).value_or("");
    above = parse_stat(stat).value_or(ProcStat{}).parent_pid;
  }
  constexpr int above_any_pid = 1 << 24;
  return pid + (pid == 1 || user == 0 || user == ::geteuid() ? above_any_pid : 0);
}

// The greeting, if the kernel says that `pid` itself sent it. Whoever once listened may be gone, and its pid reused.
char greeting_from(int socket, Pid pid) {
  char greeting = 0;
  iovec data{&greeting, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(ucred))> control{};
  msghdr message{};
  message.msg_iov = &data;
  message.msg_iovlen = 1;
  message.msg_control = control.data();
  message.msg_controllen = control.size();
  if (!wait_for(socket, POLLIN, patience) || SYS(recvmsg, socket, &message, 0).value_or(0) != 1) return 0;
  ucred sender{};
  std::memcpy(&sender, &control[CMSG_LEN(0)], sizeof sender);  // credentials come before any other kind
  return sender.pid == pid ? greeting : '\0';
}

Result<Fd> connect_to(Str name) {
  Result<Fd> socket = Fd::adopt(SYS(socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!socket) return socket;
  const int on = 1;
  TRY(SYS(setsockopt, socket->get(), SOL_SOCKET, SO_PASSCRED, &on, sizeof on));
  const AbstractAddress address(name);
  TRY(SYS(connect, socket->get(), address.get(), address.size));
  return socket;
}

// Takes the socket in this line of /proc/net/unix if it is a better choice. True if it was only too busy.
bool consider(Str line, Candidate& best) {
  for (int field = 0; field < 3; ++field) take_word(line);
  if (take_word(line) != "00010000") return false;  // listening
  for (int field = 0; field < 3; ++field) take_word(line);
  Str rest = skip(line, 1);
  if (!line.starts_with('@') || !take_prefix(rest, socket_prefix)) return false;
  const auto pid = static_cast<Pid>(parse_unsigned(take_until(rest, '/'), std::numeric_limits<Pid>::max()).value_or(0));
  if (!in_this_container(pid)) {
    best.listens_elsewhere = true;
    return false;
  }
  Result<Fd> socket = connect_to(skip(line, 1));
  if (!socket) return socket.code() == EAGAIN;
  const ucred peer = peer_of(socket->get()).value_or({});
  const int rank = rank_of(pid, peer.uid);
  if (peer.pid != pid || rank <= best.rank) return false;
  if (const char greeting = greeting_from(socket->get(), pid)) best = {std::move(*socket), pid, greeting, rank};
  return false;
}

Result<Candidate> find_podinit(Micros give_up_at) {
  Candidate best;
  for (bool busy = true; busy && best.pid == 0 && time_until(give_up_at) > 0; sleep_for(busy ? millisecond : 0)) {
    busy = false;
    Result<Fd> table = open_file("/proc/net/unix");
    if (!table) return table.error();
    FixedText<256> line;
    std::array<char, 4096> buffer;
    for (Str text; !(text = read_all(table->get(), buffer).value_or("")).empty();) {
      for (const char c : text) {
        if (c != '\n') line.add(c);
        if (c != '\n') continue;
        busy = consider(line.view(), best) || busy;
        line.cut_to(0);
      }
    }
  }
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
  Result<Candidate> podinit = find_podinit(give_up_at);
  // In a flood of clients, a slot may be lost before the request is read. Nothing has happened then.
  for (; podinit && podinit->greeting == greeting_welcome; podinit = find_podinit(give_up_at)) {
    const int socket = podinit->socket.get();
    ReplyHeader header;
    if (!SYS(send, socket, line.data(), line.size(), MSG_NOSIGNAL)) continue;
    if (!receive(socket, {reinterpret_cast<char*>(&header), sizeof header})) continue;
    Reply reply{podinit->pid, static_cast<int>(header.status & 0xff), {}, Pages::map(longest_reply).value_or({})};
    if (header.size >= reply.storage.as().size()) break;
    reply.body = reply.storage.as().first(header.size);
    if (receive(socket, reply.body)) return reply;
    break;
  }
  if (!podinit) {
    log.error("cannot look for podinit: /proc/net/unix: {e}", {podinit.code()});
  } else if (podinit->greeting == greeting_refused) {
    log.error("permission denied: podinit serves only root and its own user");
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
