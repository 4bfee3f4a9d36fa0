// What is said to a server, by the target's kind, and what its reply amounts to. A reply of any size takes fixed room.
#pragma once

#include "wait/http.h"

namespace podinit {

inline constexpr std::size_t longest_dialogue = 3 * longest_redirect + HttpOptions::most_header_bytes;

// Nothing where a connection is enough.
void write_request(const Target& target, Text& out);

class ServerReply {
 public:
  // Takes the next bytes; none at the end. Nothing while it is too soon to tell.
  std::optional<ProbeResult> take(const Target& target, Str bytes);

  // What is to be sent in answer to the last bytes.
  [[nodiscard]] Str answer() const { return skip(answers_.view(), answered_); }
  // After `redirected`: the value of the Location header, or as much of it as makes too long a URL. Empty if there was
  // none.
  [[nodiscard]] Str location() const;

 private:
  std::optional<ProbeResult> take_http(Str bytes, const HttpOptions& options);

  FixedText<longest_redirect + 64> text_;  // the start of the reply or, for HTTP, of its current line
  FixedText<128> answers_;
  std::size_t answered_ = 0;
  HttpReply http_;
  bool has_begun_ = false;
};

}  // namespace podinit
