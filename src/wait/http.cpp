#include "wait/http.h"

#include "config/values.h"

namespace podinit {
namespace {

using Kind = ProbeResult::Kind;

void add_base64(Text& out, Str bytes) {
  constexpr Str alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (; !bytes.empty(); bytes = skip(bytes, 3)) {
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < 3; ++i) {
      bits = bits << 8 | (i < bytes.size() ? static_cast<unsigned char>(bytes[i]) : 0U);
    }
    for (std::size_t i = 0; i < 4; ++i) out.add(i <= bytes.size() ? alphabet[bits >> (18 - 6 * i) & 63] : '=');
  }
}

bool is_redirect(int status) { return (status >= 301 && status <= 303) || status == 307 || status == 308; }

// "/a/b" of "/a/b/c", and "" of "/a" or "".
Str parent_of(Str path) { return contains(path, '/') ? first(path, path.rfind('/')) : ""; }

}  // namespace

void write_http_request(const Target& target, Text& out) {
  // An IPv6 zone means something on this host alone.
  const Str before_zone = first(target.authority, target.authority.find('%'));
  const Str after_zone = before_zone == target.authority ? "" : skip(target.authority, target.authority.find(']'));
  out.format("GET {}{} HTTP/1.1\r\nHost: {}{}\r\nUser-Agent: podinit\r\nAccept: */*\r\nConnection: close\r\n",
             {target.path.starts_with('/') ? "" : "/", target.path, before_zone, after_zone});
  if (!target.credentials.empty()) {
    FixedText<longest_target> secret;
    add_percent_decoded(secret, target.credentials);
    if (!contains(target.credentials, ':')) secret.add(':');
    out.add("Authorization: Basic ");
    add_base64(out, secret.view());
    out.add("\r\n");
  }
  out.add("\r\n");
}

std::optional<ProbeResult> HttpReply::judge(Str line, bool whole) {
  const bool blank = line.empty() || line == "\r";
  if (status_ != 0) {
    const bool decides = whole && (blank || equal_any_case(first(line, 9), "location:"));
    if (decides && is_redirect(status_)) return judge_end();
    if (whole && blank) status_ = 0;
    return std::nullopt;
  }
  if (blank) return std::nullopt;
  constexpr Str pattern = "HTTP/#.# ### ";  // the last may be the end of the line
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (i == line.size() && !whole) return std::nullopt;
    const char c = i < line.size() && line[i] != '\r' ? line[i] : ' ';
    if (pattern[i] == '#' ? !is_digit(c) : c != pattern[i]) return ProbeResult::saying(Kind::other_protocol, "HTTP");
  }
  const auto status = static_cast<int>(parse_unsigned(first(skip(line, 9), 3), 999).value_or(0));
  if (!is_redirect(status) && (status / 100 != 1 || status == 101)) {
    return status >= 200 && status < 400 ? ProbeResult::with(Kind::met, 0) : ProbeResult::with(Kind::http, status);
  }
  if (whole) status_ = status;
  return std::nullopt;
}

std::optional<ProbeResult> HttpReply::judge_end() const {
  if (!is_redirect(status_)) return std::nullopt;
  return ProbeResult::with(Kind::redirected, status_);
}

void add_redirect_url(Text& out, const Target& from, Str location) {
  const std::size_t colon = location.find_first_of(":/?#");
  const bool has_scheme = colon != Str::npos && location[colon] == ':';
  if (!has_scheme) out.add(from.tls == Target::Tls::none ? "http:" : "https:");
  if (!has_scheme && !location.starts_with("//")) {
    Str base = location.starts_with('#') ? from.path : first(from.path, from.path.find('?'));
    const bool replaces_path = colon != 0 || location.starts_with('/');
    if (replaces_path) base = take_prefix(location, "/") ? "" : parent_of(base);
    for (;;) {
      if (take_prefix(location, "../")) {
        base = parent_of(base);
      } else if (!take_prefix(location, "./")) {
        break;
      }
    }
    out.format(replaces_path ? "//{}{}/" : "//{}{}", {from.authority, base});
  }
  for (const char c : location) c == ' ' ? out.add("%20") : out.add(c);
}

}  // namespace podinit
