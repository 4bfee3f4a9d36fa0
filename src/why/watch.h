// Watches the processes of this container through /proc. It sends no signal and traces nothing.
#pragma once

#include "base/vector.h"
#include "os/file.h"
#include "os/pages.h"
#include "why/answer.h"

namespace podinit {

inline constexpr Micros longest_watch = 3 * second;

class Watch {
 public:
  // Returns a little before `until`. With `top`, the answer is only about that process's descendants.
  explicit Watch(Micros until, Pid top = 0);

  // An error if there is no /proc of this PID namespace, or no memory.
  [[nodiscard]] Result<const Answer*> answer() const;

 private:
  Result<> watch(Micros until, Pid top);
  void list(Vector<ProcessFiles>& into, bool in_full);
  void add_process(Pid pid, Vector<ProcessFiles>& into, bool in_full);
  std::span<const Descriptor> read_descriptors(Pid pid);
  void catch_glimpses(Micros until);
  void read_tables(Pid pid);
  Str keep(Str text);
  Str read(Arg pid, const char* name);

  Fd proc_;
  Pages room_;
  Pages answer_room_;
  std::span<char> free_text_;
  Vector<ProcessFiles> earlier_;
  Vector<ProcessFiles> processes_;
  Vector<Descriptor> descriptors_;
  bool shares_pids_ = false;
  Capture capture_;
  std::optional<Answer> answer_;
  Result<> outcome_;
};

}  // namespace podinit
