#include "wait/http.h"

#include "config/values.h"

namespace podinit {
namespace {

using Kind = ProbeResult::Kind;
using Tls = Target::Tls;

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

// With no IPv6 zone, which means something on this host alone, and no colon before an empty port.
void add_authority(Text& out, const Target& target) {
  Str authority = target.authority;
  if (authority.ends_with(':')) authority.remove_suffix(1);
  if (!authority.starts_with('[')) return add_percent_decoded(out, authority);
  out.add(first(authority, authority.find_first_of("%]")));
  out.add(skip(authority, authority.find(']')));
}

bool is_redirect(int status) { return (status >= 301 && status <= 303) || status == 307 || status == 308; }

// "/a/b" of "/a/b/c", and "" of "/a" or "".
Str parent_of(Str path) { return contains(path, '/') ? first(path, path.rfind('/')) : ""; }

}  // namespace

void write_http_request(const Target& target, Text& out) {
  const auto add_own = [&](Str name, Str value) {
    if (!target.sends_headers || target.http->header(name).empty()) out.format("{}: {}\r\n", {name, value});
  };
  out.format("GET {}{} HTTP/1.1\r\n", {target.path.empty() ? "/" : target.path, target.query});
  FixedText<2 * longest_target> value;
  add_authority(value, target);
  add_own("Host", value.view());
  add_own("User-Agent", "podinit");
  add_own("Accept", "*/*");
  add_own("Connection", "close");
  if (!target.userinfo.empty()) {
    FixedText<longest_target> secret;
    add_percent_decoded(secret, target.userinfo);
    if (!contains(target.userinfo, ':')) secret.add(':');
    value.cut_to(0);
    value.add("Basic ");
    add_base64(value, secret.view());
    add_own("Authorization", value.view());
  }
  for (const Str header : target.http->headers) {
    if (target.sends_headers) out.format("{}\r\n", {header});
  }
  out.add("\r\n");
}

std::optional<ProbeResult> HttpReply::judge(Str line, bool whole, const HttpOptions& options) {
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
  const bool is_interim = status / 100 == 1 && status != 101;
  if (!is_interim && (!is_redirect(status) || options.names(status))) {
    return options.accepts(status) ? ProbeResult::with(Kind::met, 0) : ProbeResult::with(Kind::http, status);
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
    Str base = from.path;
    const bool replaces_path = colon != 0 || location.starts_with('/');
    if (replaces_path) base = take_prefix(location, "/") ? "" : parent_of(base);
    for (;;) {
      if (take_prefix(location, "../")) {
        base = parent_of(base);
      } else if (!take_prefix(location, "./")) {
        break;
      }
    }
    out.format(replaces_path ? "//{}{}/" : "//{}{}{}",
               {from.authority, base, location.starts_with('#') ? from.query : ""});
  }
  for (const char c : location) c == ' ' ? out.add("%20") : out.add(c);
}

const char* const unreadable_url = "its URL is malformed, or has more than 8 kB";

const char* follow_redirect(const Text& url, bool verifies, Target& target) {
  Target next;
  const bool is_readable = parse_target(url.view(), next, longest_redirect) == nullptr && !url.overflowed();
  if (next.kind != Target::Kind::http) return "it names no HTTP URL";
  if (!is_readable) return unreadable_url;
  // A server that builds the URL from the Host header names itself so, and not always with the port that was asked.
  const HostAndPort named = split_host(target.sends_headers ? target.http->header("Host") : "").value_or(HostAndPort{});
  if (!named.host.empty() && equal_any_case(next.host(), named.host)) {
    const bool as_named =
        next.authority == target.http->header("Host") && (next.tls == Tls::none) == (target.tls == Tls::none);
    next.endpoints[0] = {target.host(), as_named ? target.port() : next.port()};
  }
  if (!equal_any_case(next.host(), target.host())) return "that is another host";
  if (next.tls != Tls::none) next.tls = verifies ? Tls::verified : Tls::unverified;
  // Another port may be another program's.
  const bool enters_tls = target.tls == Tls::none && next.tls != Tls::none;
  const bool is_same_server = next.port() == target.port() && (target.tls == Tls::none || next.tls != Tls::none);
  if (next.userinfo.empty() && (is_same_server || enters_tls)) next.userinfo = target.userinfo;
  next.sends_headers = target.sends_headers && is_same_server;
  next.http = target.http;
  target = next;
  return nullptr;
}

}  // namespace podinit
