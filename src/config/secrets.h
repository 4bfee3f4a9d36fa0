// Keeps the secrets in targets and headers out of messages, and out of podinit's entries in /proc.
#pragma once

#include "base/text.h"
#include "config/config.h"

namespace podinit {

// What may be shown of a target. Where that is too little to know it by, its place is given.
void add_target_name(Text& out, const Config& config, std::size_t index);

inline constexpr std::size_t secrets_room =
    (2 * Config::most_targets + 1) * longest_target + HttpOptions::most_header_bytes;

// Moves the targets and headers into `room`. Where they stood, in the arguments or the environment, it leaves what may
// be shown of them, and blanks.
void hide_secrets(Config& config, std::span<char> room);

}  // namespace podinit
