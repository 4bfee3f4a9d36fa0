// What is said to a server, by the target's kind, and what its reply amounts to. A reply of any size takes fixed room.
#pragma once

#include "wait/http.h"

namespace podinit {

inline constexpr std::size_t longest_dialogue = 3 * longest_target + HttpOptions::most_header_bytes;

// Nothing where a connection is enough.
void write_request(const Target& target, Text& out);

class ServerReply {
 public:
  // Takes the next bytes; none at the end. Nothing while it is too soon to tell.
  std::optional<ProbeResult> take(const Target& target, Str bytes);

  // After `redirected`: the value of the Location header. Empty if there was none, or it was too long.
  [[nodiscard]] Str location() const;

 private:
  std::optional<ProbeResult> take_http(Str bytes, const HttpOptions& options);

  FixedText<longest_target> text_;  // the start of the reply or, for HTTP, of its current line
  HttpReply http_;
  bool has_begun_ = false;
};

}  // namespace podinit
