#include "config/secrets.h"

namespace podinit {
namespace {

void move_out(Str& value, Str shown, std::span<char>& room) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the kernel put it on the stack
  const std::span original(const_cast<char*>(value.data()), value.size());
  std::ranges::copy(original, room.begin());
  value = {room.data(), original.size()};
  room = room.subspan(original.size());
  for (std::size_t i = 0; i < original.size(); ++i) original[i] = i < shown.size() ? shown[i] : ' ';
}

void move_target(Str& target, bool is_secret, std::span<char>& room) {
  FixedText<longest_target + 1> shown;
  if (!is_secret) add_shown(shown, target);
  move_out(target, shown.view(), room);
}

}  // namespace

void add_target_name(Text& out, const Config& config, std::size_t index) {
  const std::size_t start = out.size();
  if (!config.unshown_targets.has(index) && add_shown(out, config.targets[index])) return;
  out.format(out.size() == start ? "target {}" : " (target {}; in a password, write @ / ? as %40 %2F %3F)",
             {index + 1});
}

void hide_secrets(Config& config, std::span<char> room) {
  for (std::size_t index = 0; index < config.targets.size(); ++index) {
    move_target(config.targets[index], config.unshown_targets.has(index), room);
  }
  if (!config.test_target.empty()) move_target(config.test_target, false, room);
  for (Str& expectation : config.expectations) move_target(expectation, false, room);
  for (Str& header : config.http.headers) move_out(header, first(header, header_name(header).size() + 1), room);
}

}  // namespace podinit
