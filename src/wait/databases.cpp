#include "wait/databases.h"

#include "config/values.h"

namespace podinit {
namespace {

using Kind = ProbeResult::Kind;

// Every message of PostgreSQL's is a letter, a 32-bit length that counts itself, and the rest.
constexpr std::size_t header_size = 5;
constexpr std::size_t longest_error = 30000;  // as for libpq

void add_parameter(Text& out, Str name, Str encoded_value) {
  out.add(name);
  out.add('\0');
  add_percent_decoded(out, encoded_value);
  out.add('\0');
}

Str error_field(Str fields, char code) {
  while (!fields.empty()) {
    const Str field = take_until(fields, '\0');
    if (field.starts_with(code)) return skip(field, 1);
  }
  return "";
}

// As pg_isready: a server that turns away this user or database is up, and one that cannot take anybody is not.
ProbeResult judge_error(Str fields) {
  constexpr Str cannot_connect_now = "57P03";
  const Str state = error_field(fields, 'C');
  if (state.size() == cannot_connect_now.size() && state != cannot_connect_now) return ProbeResult::with(Kind::met, 0);
  const Str detail = error_field(fields, 'D');
  return ProbeResult::saying(Kind::not_ready, detail.empty() ? "{}" : "{} ({})", {error_field(fields, 'M'), detail});
}

}  // namespace

void write_postgres_request(const Target& target, Text& out) {
  out.add({"\0\0\0\0\0\3\0\0", 8});  // the length, and version 3.0
  Str user = target.parameter("user");
  if (user.empty()) user = first(target.credentials, target.credentials.find(':'));
  add_parameter(out, "user", user.empty() ? "postgres" : user);
  Str database = target.parameter("dbname");
  if (database.empty()) database = skip(first(target.path, target.path.find('?')), 1);
  if (!database.empty()) add_parameter(out, "database", database);
  out.add('\0');
  out.data()[2] = static_cast<char>(out.size() >> 8);
  out.data()[3] = static_cast<char>(out.size());
}

std::optional<ProbeResult> judge_postgres_reply(Str reply, bool all) {
  const bool fits = reply.starts_with('R') || reply.starts_with('E');
  if (!all && (reply.empty() || (fits && reply.size() < header_size))) return std::nullopt;
  std::size_t length = 0;
  for (const char byte : skip(first(reply, header_size), 1)) length = length << 8 | static_cast<unsigned char>(byte);
  if (fits && reply.size() >= header_size && length >= 8 && length <= longest_error) {
    if (reply.starts_with('R')) return ProbeResult::with(Kind::met, 0);  // it asks who this is
    if (reply.size() <= length && !all) return std::nullopt;
    return judge_error(skip(first(reply, length + 1), header_size));
  }
  // A server that cannot fork says so in the protocol's old form.
  if (take_prefix(reply, "Ecould not fork") || (!all && Str("Ecould not fork").starts_with(reply))) {
    if (!all) return std::nullopt;
    return ProbeResult::saying(Kind::not_ready, "could not fork{}", {trim(take_until(reply, '\0'))});
  }
  return ProbeResult::saying(Kind::other_protocol, "PostgreSQL's");
}

std::optional<ProbeResult> judge_redis_reply(Str reply, bool all) {
  const bool fits = reply.empty() || reply.starts_with('+') || reply.starts_with('-');
  if (fits && !all && !contains(reply, '\n')) return std::nullopt;
  const Str line = fits ? trim(take_until(reply, '\n')) : "";
  Str words = line;
  if (is_one_of("+PONG -NOAUTH -NOPERM", take_word(words))) return ProbeResult::with(Kind::met, 0);
  if (line.starts_with('-')) return ProbeResult::saying(Kind::not_ready, "{}", {skip(line, 1)});
  return ProbeResult::saying(Kind::other_protocol, "Redis's");
}

}  // namespace podinit
