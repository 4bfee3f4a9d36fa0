#include "wait/dns/query.h"

#include <resolv.h>
#include <sys/random.h>
#include <sys/socket.h>

#include "os/sys.h"
#include "wait/dns/reply.h"

namespace podinit {

void DnsQuery::begin(const Address& server, const char* name, ns_type type, const ResolverSettings& settings) {
  unsigned char* const header = &framed_[prefix];
  const int size = res_mkquery(ns_o_query, name, ns_c_in, type, nullptr, 0, nullptr, header, NS_PACKETSZ);
  if (size < 0) return end(Lookup::absent);  // a label is empty or too long
  size_ = static_cast<std::size_t>(size);
  ns_put16(static_cast<unsigned>(size), framed_.data());
  SYS(getrandom, header, NS_INT16SZ, GRND_NONBLOCK).ignore();  // libc takes the id from the clock
  header[3] = 0;  // musl sets the AD bit, for which some servers drop a query
  reply_ = Pages(prefix + NS_MAXMSG);
  if (reply_.empty()) return end(Lookup::failed);
  server_ = server;
  attempts_left_ = settings.attempts;
  outcome_ = Lookup::silent;
  open(settings.use_tcp ? Stage::connecting : Stage::datagrams);
  repeat();
}

pollfd DnsQuery::watch() const {
  return {socket_.get(), static_cast<short>(stage_ == Stage::connecting ? POLLOUT : POLLIN), 0};
}

void DnsQuery::advance(Addresses& found) {
  if (stage_ != Stage::connecting) return receive(found);
  stage_ = Stage::stream;
  send(std::span(framed_).first(prefix + size_));
}

void DnsQuery::repeat() {
  if (outcome_ != Lookup::silent || stage_ != Stage::datagrams || attempts_left_ == 0) return;
  --attempts_left_;
  send(message());
}

// Connected, a UDP socket takes datagrams from the server's address and port alone.
void DnsQuery::open(Stage stage) {
  stage_ = stage;
  const int type = (stage == Stage::datagrams ? SOCK_DGRAM : SOCK_STREAM) | SOCK_CLOEXEC | SOCK_NONBLOCK;
  socket_ = Fd::adopt(SYS(socket, server_.any.sa_family, type, 0)).value_or({});
  if (!socket_.is_open()) return end(Lookup::failed);
  const Result<> connected = SYS(connect, socket_.get(), &server_.any, server_.size());
  if (!connected && connected.code() != EINPROGRESS) end(Lookup::failed);
}

void DnsQuery::send(std::span<const unsigned char> bytes) {
  if (!SYS(send, socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL)) end(Lookup::failed);
}

void DnsQuery::receive(Addresses& found) {
  const std::span<unsigned char> room = reply_.as<unsigned char>();
  const Result<> got = SYS(read, socket_.get(), &room[received_], room.size() - received_);
  if (got.code() == EAGAIN) return;
  const auto count = static_cast<std::size_t>(got.value_or(0));
  if (got && stage_ == Stage::datagrams) return judge(room.first(count), found);
  if (count == 0) return end(Lookup::failed);
  received_ += count;
  const std::size_t length = ns_get16(room.data());
  if (received_ >= prefix + length) judge(room.subspan(prefix, length), found);
}

void DnsQuery::judge(std::span<unsigned char> reply, Addresses& found) {
  const DnsReply verdict = read_dns_reply(message(), reply, found);
  if (verdict == DnsReply::addresses) return end(Lookup::found);
  if (verdict == DnsReply::no_address) return end(Lookup::absent);
  if (stage_ == Stage::stream) return end(Lookup::failed);
  if (verdict == DnsReply::truncated) return open(Stage::connecting);
  if (verdict == DnsReply::failure) attempts_left_ > 0 ? repeat() : end(Lookup::failed);
}

void DnsQuery::end(Lookup outcome) {
  outcome_ = outcome;
  socket_.close();
}

}  // namespace podinit
