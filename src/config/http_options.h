// --http-header and --http-status.
#pragma once

#include "base/bit_set.h"
#include "base/strings.h"
#include "base/vector.h"

namespace podinit {

class HttpOptions {
 public:
  static constexpr std::size_t most_headers = 64;
  static constexpr std::size_t most_header_bytes = 8192;

  Vector<Str> headers;  // each NAME: VALUE, with no control character

  // Null for a good value. For a bad one, what is accepted.
  const char* add_header(Str line);
  const char* add_statuses(Str range);

  // Its value; empty if there is none.
  [[nodiscard]] Str header(Str name) const;
  // Whether --http-status was given, and whether it names this status.
  [[nodiscard]] bool has_statuses() const { return has_statuses_; }
  [[nodiscard]] bool names(int status) const { return statuses_.has(static_cast<std::size_t>(status)); }
  // What it names, or without it 200 to 399.
  [[nodiscard]] bool accepts(int status) const { return has_statuses_ ? names(status) : status >= 200 && status < 400; }

 private:
  static constexpr std::size_t last_status = 599;

  BitSet<last_status + 1> statuses_;
  bool has_statuses_ = false;
};

// The name of a header, good or bad; empty if the line begins with none.
Str header_name(Str line);

}  // namespace podinit
