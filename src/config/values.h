// Option values as people type them.
#pragma once

#include <optional>

#include "base/text.h"
#include "base/time.h"
#include "config/config.h"

namespace podinit {

// 30 (seconds), 1.5s, 500ms, 2m, 1h30m, 1d or never.
std::optional<Micros> parse_duration(Str text);

// 1/0, true/false, yes/no or on/off.
std::optional<bool> parse_switch(Str text);

// before, failure and exit, parted by commas or blanks, as an editor may save them; # begins a comment. `unknown` gets
// any other word.
HoldSet parse_hold_words(Str text, Str& unknown);

// Takes the next item off a comma-separated list, trimmed. A comma inside quotes is part of the item.
Str take_item(Str& list);

// Splits a command line at blanks, except inside quotes, and adds each word with a NUL after it.
// The number of words; -1 if a quote is left open.
int split_words(Str line, Text& out);

// A % that no two hexadecimal digits follow stands for itself.
void add_percent_decoded(Text& out, Str text);

}  // namespace podinit
