#include "config/secrets.h"

namespace podinit {
namespace {

bool add_shown_target(Text& out, const Config& config, std::size_t index) {
  return (config.unshown_targets >> index & 1) == 0 && add_shown(out, config.targets[index]);
}

void move_out(Str& value, Str shown, std::span<char>& room) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the kernel put it on the stack
  const std::span original(const_cast<char*>(value.data()), value.size());
  std::ranges::copy(original, room.begin());
  value = {room.data(), original.size()};
  room = room.subspan(original.size());
  for (std::size_t i = 0; i < original.size(); ++i) original[i] = i < shown.size() ? shown[i] : ' ';
}

}  // namespace

void add_target_name(Text& out, const Config& config, std::size_t index) {
  const std::size_t start = out.size();
  if (add_shown_target(out, config, index)) return;
  out.format(out.size() == start ? "target {}" : " (target {})", {index + 1});
}

void hide_secrets(Config& config, std::span<char> room) {
  for (std::size_t index = 0; index < config.targets.size(); ++index) {
    FixedText<longest_target + 1> shown;
    add_shown_target(shown, config, index);
    move_out(config.targets[index], shown.view(), room);
  }
  for (Str& header : config.http.headers) move_out(header, first(header, header_name(header).size() + 1), room);
}

}  // namespace podinit
