// What the words of the manual mean: ignoring, a log filter, stuck, a server.
#include <algorithm>

#include "sim/judge.h"

namespace sim {

int Judge::signal_for(const Seen& one) const {
  return one.discards(side_of(one).signal) ? SIGTERM : side_of(one).signal;
}

bool Judge::has_had_it(const Seen& one) const {
  return has_signal(one.got, signal_for(one)) || has_signal(one.got, SIGTERM);
}

bool Judge::is_immune(const Seen& one) const {
  return one.discards(signal_for(one)) || one.no_permission || one.is_interactive();
}

bool Judge::keeps_blocked(const Seen& one) const {
  return one.at_request.manner == Manner::blocks && has_signal(one.got & one.pending, signal_for(one)) &&
         one.read_at >= one.signalled_at + second;
}

bool Judge::ignores_it(const Seen& one) const {
  return is_immune(one) || (keeps_blocked(one) && run_.command == 0 && now() >= one.signalled_at + config_.drain);
}

bool Judge::is_of_ignorer(const Seen& one) const {
  return one.newcomer && one.elder != nullptr && (ignores_it(*one.elder) || is_of_ignorer(*one.elder));
}

bool Judge::holds_back(const Seen& writer, const Seen& reader) const {
  if (reader.input == 0 || writer.output != reader.input || ignores_it(writer) || is_of_ignorer(writer)) return false;
  const Seen* above = &writer;
  while (above->input != reader.input && !above->is_orphan()) above = above->elder;
  return above->input != reader.input;
}

// Whether, up the pipes, there is a writer that waits for no other.
bool Judge::is_fed(const Seen& reader) const {
  if (reader.input == 0) return false;
  std::vector<const Seen*> upstream{&reader};
  for (std::size_t next = 0; next < upstream.size(); ++next) {
    bool has_writer = false;
    for (const Seen* writer : present_) {
      if (!holds_back(*writer, *upstream[next])) continue;
      if (writer->turn_at != never) return true;
      has_writer = true;
      if (std::ranges::count(upstream, writer) == 0) upstream.push_back(writer);
    }
    if (!has_writer) return next != 0;
  }
  return false;
}

// Of rules 6 and 7.
bool Judge::is_in_reach(const Seen& one) const {
  if (config_.signal_to == SignalTo::child || one.is_orphan()) return false;
  return (one.elder->is_script() || one.elder->is_interactive()) && (one.elder->is_orphan() || is_in_reach(*one.elder));
}

// It takes a scan after the signal to show that the script still waits.
bool Judge::is_stuck_behind(const Seen& one) const {
  if (!is_in_reach(one)) return false;
  const Seen& script = *one.elder;
  const bool still_waits = script.signalled_at < scanned_at_ && !script.suspended && one.foreground;
  return has_trap(script) && one.was_foreground && still_waits;
}

bool Judge::is_server(const Seen& one) const {
  const Micros without_it = one.start_time() - one.elder->start_time() - 250 * millisecond;
  const bool is_old = side_of(one).begins_at - one.start_time() >= without_it;
  return anyone([&](const Seen& other) {
    return !other.newcomer && (other.listens || (is_old && other.at_request.handles(SIGTERM))) &&
           (&other == &one || other.descends_from(one));
  });
}

bool Judge::only_idles(const Seen& one) const {
  if (!one.is_script()) return one.is_idler();
  return !has_trap(one) && one.written == one.at_request.written &&
         anyone([&](const Seen& child) { return child.elder == &one; }) &&
         !anyone([&](const Seen& child) { return child.elder == &one && !only_idles(child); });
}

}  // namespace sim
