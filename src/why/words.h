// Puts an answer into words.
#pragma once

#include "why/answer.h"

namespace podinit {

// A terminal may see a command's arguments, with their secrets masked. A log sees none.
enum class Audience : bool { log, terminal };

struct Wording {
  const Answer& answer;
  Audience audience = Audience::terminal;
  Str about_peer = {};  // what the plugin knows of the cause's peer or command; it is added to the conclusion

  // The process tree, what could not be read, and the conclusion.
  void write_text(Text& out) const;
  void write_json(Text& out) const;

  // "waits for a reply from 10.0.0.1:80"
  void add_wait(Text& out, const Waiter& process) const;
  // "likely cause", "not stuck" or "no cause seen".
  [[nodiscard]] const char* heading() const;
  void add_conclusion(Text& out) const;
  // The address that the process waits for, if there is one.
  void add_peer(Text& out, const Waiter& process) const;
  // What a loop repeats, if that is known.
  void add_repeated(Text& out, const Waiter& process) const;
};

// Enough for either form of any answer about that many processes.
constexpr std::size_t room_for_words(std::size_t processes) { return 65536 + 4096 * processes; }

// "python3 worker.py"
struct Label : FixedText<128> {
  explicit Label(const Waiter& process);
};

using Phrase = FixedText<640>;

}  // namespace podinit
