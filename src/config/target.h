// What --wait-for takes.
#pragma once

#include "base/text.h"
#include "base/vector.h"

namespace podinit {

inline constexpr std::size_t longest_target = 2048;

// The parts point into the text that was parsed.
struct Target {
  enum class Kind : std::uint8_t { tcp, http, dns, unix_socket, file, exec };

  Kind kind = Kind::tcp;
  Str credentials;  // USER:PASSWORD, percent-encoded
  Str authority;    // HOST[:PORT] as it was written
  Str host;
  Str port;
  Str path;  // of a URL, with its query; of a file; or the command line
};

// Null for a good target. For a bad one, what is accepted.
const char* parse_target(Str text, Target& target);

// A target, good or bad, without its credentials, query or arguments.
void add_redacted(Text& out, Str target);

// Takes the next target off a comma-separated list. A URL may keep a comma in its query or credentials.
Str take_target(Str& list);

// Splits a command line at blanks, except inside quotes, and adds each word with a NUL after it.
// The number of words; -1 if a quote is left open.
int split_words(Str line, Text& out);

}  // namespace podinit
