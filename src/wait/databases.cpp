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

struct Login {
  Str user;
  Str password;
};

// As for redis-cli, a userinfo with no colon is a password.
Login redis_login(const Target& target) {
  Login login{.password = target.userinfo};
  if (contains(target.userinfo, ':')) login.user = take_until(login.password, ':');
  if (login.user.empty()) login.user = target.parameter("username");
  if (login.password.empty()) login.password = target.parameter("password");
  return login;
}

void add_bulk_string(Text& out, Str encoded) {
  FixedText<longest_target> text;
  add_percent_decoded(text, encoded);
  out.format("${}\r\n{}\r\n", {text.size(), text.view()});
}

// A server that has no password may still take clients. An error quotes the arguments of a command that it lacks.
std::optional<ProbeResult> judge_login(Str line) {
  if (line == "+OK" || line.starts_with("-ERR AUTH <password> called without") ||
      line.ends_with("no password is set")) {
    return std::nullopt;
  }
  if (line.starts_with("-WRONGPASS") || line == "-ERR invalid password") {
    return ProbeResult::saying(Kind::explained, "wrong password or user: Redis refuses those of the URL");
  }
  if (!line.starts_with('-')) return ProbeResult::saying(Kind::other_protocol, "Redis's");
  return ProbeResult::saying(Kind::not_ready, "{}", {trim(skip(first(line, line.find_first_of("'`\"")), 1))});
}

ProbeResult judge_ping(Str line, bool has_password) {
  Str words = line;
  const Str code = take_word(words);
  if (code == "+PONG") return ProbeResult::with(Kind::met, 0);
  if (code == "-NOPERM" || (code == "-NOAUTH" && !has_password)) {
    return ProbeResult::saying(Kind::met, ", but it may still be loading: to tell, podinit needs {}",
                               {has_password ? "a user who may PING" : "the password in the URL"});
  }
  if (line.starts_with('-')) return ProbeResult::saying(Kind::not_ready, "{}", {skip(line, 1)});
  return ProbeResult::saying(Kind::other_protocol, "Redis's");
}

// Nothing while the line has not ended. Empty for what is no simple reply of Redis.
std::optional<Str> take_redis_line(Str& reply, bool all) {
  const bool fits = reply.empty() || reply.starts_with('+') || reply.starts_with('-');
  if (fits && !all && !contains(reply, '\n')) return std::nullopt;
  return fits ? trim(take_until(reply, '\n')) : "";
}

}  // namespace

void write_redis_request(const Target& target, Text& out) {
  if (const Login login = redis_login(target); !login.password.empty()) {
    const bool has_user = !login.user.empty() && login.user != "default";  // before Redis 6, there is no other
    out.format("*{}\r\n$4\r\nAUTH\r\n", {has_user ? 3 : 2});
    if (has_user) add_bulk_string(out, login.user);
    add_bulk_string(out, login.password);
  }
  out.add("*1\r\n$4\r\nPING\r\n");
}

void write_postgres_request(const Target& target, Text& out) {
  out.add({"\0\0\0\0\0\3\0\0", 8});  // the length, and version 3.0
  Str user = target.parameter("user");
  if (user.empty()) user = first(target.userinfo, target.userinfo.find(':'));
  add_parameter(out, "user", user.empty() ? "postgres" : user);
  Str database = target.parameter("dbname");
  if (database.empty()) database = skip(target.path, 1);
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

std::optional<ProbeResult> judge_redis_reply(const Target& target, Str reply, bool all) {
  const bool has_password = !redis_login(target).password.empty();
  std::optional<Str> line = take_redis_line(reply, all);
  if (line && has_password) {
    if (auto refusal = judge_login(*line)) return refusal;
    line = take_redis_line(reply, all);
  }
  if (!line) return std::nullopt;
  return judge_ping(*line, has_password);
}

}  // namespace podinit
