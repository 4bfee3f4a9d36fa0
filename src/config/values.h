// Option values as people type them.
#pragma once

#include <optional>

#include "base/strings.h"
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

}  // namespace podinit
