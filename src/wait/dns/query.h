// One question to one name server: over UDP, and over TCP where the reply does not fit or the settings say so.
// It never waits.
#pragma once

#include <arpa/nameser.h>
#include <poll.h>

#include "os/file.h"
#include "os/pages.h"
#include "wait/dns/addresses.h"
#include "wait/dns/resolver_settings.h"

namespace podinit {

// Of several servers that give no answer, a silent one speaks for all.
enum class Lookup : std::uint8_t { failed, silent, absent, found };

class DnsQuery {
 public:
  void begin(const Address& server, const char* name, ns_type type, const ResolverSettings& settings);

  // The descriptor is negative once the query is over.
  [[nodiscard]] pollfd watch() const;
  // When that is ready.
  void advance(Addresses& found);
  // Sends the datagram again, while it has no answer and attempts are left.
  void repeat();

  // `silent` while it goes on.
  [[nodiscard]] Lookup outcome() const { return outcome_; }

 private:
  enum class Stage : std::uint8_t { datagrams, connecting, stream };
  static constexpr std::size_t prefix = 2;  // over TCP, a message's length goes before it

  void open(Stage stage);
  void send(std::span<const unsigned char> bytes);
  void receive(Addresses& found);
  void judge(std::span<unsigned char> reply, Addresses& found);
  void end(Lookup outcome);
  [[nodiscard]] std::span<const unsigned char> message() const { return {&framed_[prefix], size_}; }

  Address server_{};
  Fd socket_;
  Stage stage_ = Stage::datagrams;
  Lookup outcome_ = Lookup::failed;
  int attempts_left_ = 0;
  std::array<unsigned char, prefix + NS_PACKETSZ> framed_{};
  std::size_t size_ = 0;
  Pages reply_;
  std::size_t received_ = 0;
};

}  // namespace podinit
