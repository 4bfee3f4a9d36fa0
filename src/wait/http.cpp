#include "wait/http.h"

namespace podinit {
namespace {

unsigned char take_decoded(Str& text) {
  constexpr Str digits = "0123456789abcdef";
  const std::size_t high = text.size() > 2 && text[0] == '%' ? digits.find(to_lower(text[1])) : Str::npos;
  const std::size_t low = high != Str::npos ? digits.find(to_lower(text[2])) : Str::npos;
  const auto byte =
      low != Str::npos ? static_cast<unsigned char>(high * 16 + low) : static_cast<unsigned char>(text[0]);
  text.remove_prefix(low != Str::npos ? 3 : 1);
  return byte;
}

void add_base64(Text& out, Str percent_encoded) {
  constexpr Str alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  while (!percent_encoded.empty()) {
    std::uint32_t bits = 0;
    int bytes = 0;
    for (; bytes < 3 && !percent_encoded.empty(); ++bytes) {
      bits |= std::uint32_t{take_decoded(percent_encoded)} << (16 - 8 * bytes);
    }
    for (int i = 0; i < 4; ++i) out.add(i <= bytes ? alphabet[bits >> (18 - 6 * i) & 63] : '=');
  }
}

}  // namespace

void write_http_request(const Target& target, Text& out) {
  out.format("GET {}{} HTTP/1.1\r\nHost: {}\r\nUser-Agent: podinit\r\nAccept: */*\r\nConnection: close\r\n",
             {target.path.starts_with('/') ? "" : "/", target.path, target.authority});
  if (!target.credentials.empty()) {
    out.add("Authorization: Basic ");
    add_base64(
        out, FixedText<longest_target>(contains(target.credentials, ':') ? "{}" : "{}:", {target.credentials}).view());
    out.add("\r\n");
  }
  out.add("\r\n");
}

std::optional<ProbeResult> judge_http_reply(Str reply) {
  constexpr Str pattern = "HTTP/#.# ### ";  // the last may be the end of the line
  for (;;) {
    for (std::size_t i = 0; i < pattern.size(); ++i) {
      if (i == reply.size()) return std::nullopt;
      const bool ends_line = i + 1 == pattern.size() && is_blank(reply[i]);
      if (!(pattern[i] == '#' ? is_digit(reply[i]) : reply[i] == pattern[i] || ends_line)) {
        return ProbeResult{ProbeResult::Kind::not_http};
      }
    }
    const auto code = static_cast<int>(parse_unsigned(first(skip(reply, 9), 3), 999).value_or(0));
    if (code >= 200 && code < 400) return ProbeResult{ProbeResult::Kind::met};
    if (code / 100 != 1 || code == 101) return ProbeResult::with(ProbeResult::Kind::http, code);
    do {
      if (!contains(reply, '\n')) return std::nullopt;
    } while (!trim(take_until(reply, '\n')).empty());
  }
}

}  // namespace podinit
