#include "wait/mysql.h"

namespace podinit {
namespace {

using Kind = ProbeResult::Kind;

// Every packet is a 24-bit length, its number in the exchange, and the rest. Numbers are little-endian.
constexpr std::size_t packet_header = 4;
constexpr char greeting = 10;
constexpr char accepted = 0;
constexpr char refused = '\xff';
constexpr char wants_other_method = '\xfe';

std::size_t number_in(Str bytes) {
  std::size_t number = 0;
  for (std::size_t i = bytes.size(); i-- > 0;) number = number << 8 | static_cast<unsigned char>(bytes[i]);
  return number;
}

// The content is short, and `zeros` zero bytes follow it.
void add_packet(Text& out, char number, Str content, std::size_t zeros = 0) {
  for (const char byte : {static_cast<char>(content.size() + zeros), '\0', '\0', number}) out.add(byte);
  out.add(content);
  for (; zeros > 0; --zeros) out.add('\0');
}

// An error is a code, perhaps an SQL state after a #, and words.
ProbeResult not_ready(Str error) {
  const Str words = skip(error, 3);
  return ProbeResult::saying(Kind::not_ready, "{}", {words.starts_with('#') ? skip(words, 6) : words});
}

// As mariadb-admin ping: a server that turns this user away is up, and one that cannot take anybody is not.
ProbeResult judge_refusal(Str error) {
  constexpr std::size_t too_many_connections = 1040;
  constexpr std::size_t shutting_down = 1053;
  const std::size_t code = number_in(first(skip(error, 1), 2));
  return code == too_many_connections || code == shutting_down ? not_ready(error) : ProbeResult::with(Kind::met, 0);
}

// Nothing if the exchange goes on.
std::optional<ProbeResult> judge_packet(char number, Str content, Text& answer) {
  if (number == 0 && content.starts_with(greeting)) return std::nullopt;
  if (content.starts_with(refused)) return number == 0 ? not_ready(content) : judge_refusal(content);
  if (number == 0) return ProbeResult::saying(Kind::other_protocol, "MySQL's");
  if (number == 2 && content.starts_with(wants_other_method)) {
    // An unknown user is offered the method of some real one. A signature of the wrong length would break the
    // handshake.
    constexpr std::size_t signature_size = 64;
    add_packet(answer, 3, "", skip(content, 1).starts_with("client_ed25519") ? signature_size : 0);
    return std::nullopt;
  }
  if (content.starts_with(accepted)) add_packet(answer, 0, "\1");  // an anonymous user has let podinit in: COM_QUIT
  return ProbeResult::with(Kind::met, 0);
}

}  // namespace

void write_mysql_request(Text& out) {
  FixedText<96> login;
  login.add({"\x01\x82\x08\x00", 4});  // long passwords, protocol 4.1, its scrambles, and named methods
  login.add({"\0\0\0\x01\x21", 5});    // packets of up to 16 MiB, in UTF-8
  for (int reserved = 0; reserved < 23; ++reserved) login.add('\0');
  login.add({"podinit\0\0mysql_native_password", 31});  // the user, an empty password, and the method
  add_packet(out, 1, login.view());
}

std::optional<ProbeResult> judge_mysql_reply(Str reply, bool all, Text& answer) {
  constexpr std::size_t longest_packet = 1024;
  for (char number = 0; reply.size() >= packet_header; number += 2) {
    const std::size_t length = number_in(first(reply, 3));
    if (reply[3] != number || length > longest_packet) return ProbeResult::saying(Kind::other_protocol, "MySQL's");
    if (reply.size() < packet_header + length) break;
    if (auto verdict = judge_packet(number, first(skip(reply, packet_header), length), answer)) return verdict;
    reply = skip(reply, packet_header + length);
  }
  if (!all) return std::nullopt;
  return ProbeResult::saying(Kind::explained, "the server closed the connection before it had answered a login");
}

}  // namespace podinit
