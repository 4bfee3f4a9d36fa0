// What each process of a container waits for, and which of them is the likely cause. This is a pure function of the
// text of /proc.
#pragma once

#include "proc/process.h"
#include "why/sockets.h"

namespace podinit {

// The likely cause is the process whose kind comes last here.
enum class WaitKind : std::uint8_t {
  child,
  pipe,  // whose other end is another process here
  idle,
  sleep,
  unknown,
  listening,
  input,  // stdin, or a pipe whose other end is not seen
  reply,
  busy,
  loop,
  terminal,
  fifo,  // that it is opening
  dns,
  connecting,
  lock,
  disk,
  suspended,
};

struct Waiter : Facts {
  const ProcessFiles* files = nullptr;
  Waiter* parent = nullptr;
  Waiter* first_child = nullptr;  // the oldest
  Waiter* youngest_child = nullptr;
  Waiter* next_sibling = nullptr;
  int children = 0;

  // During the watch.
  int cpu_percent = 0;
  int wake_ups = 0;
  bool is_active = false;  // it wakes too often to be waiting for one thing

  WaitKind kind = WaitKind::unknown;
  bool is_unsure = false;            // /proc shows too little to tell this wait from another
  const Socket* socket = nullptr;    // the one that tells most, listeners apart
  bool has_other_peers = false;      // than that socket's, and /proc does not show which of them it waits for
  const Socket* listener = nullptr;  // on the lowest port
  const Descriptor* file = nullptr;  // the pipe, the terminal or the locked file
  const Waiter* other = nullptr;     // the pipe's other end, or the lock's holder
  Micros time_left = never;          // of a sleep, where that is known

  // Of a loop. Each is a command line, as in /proc/PID/cmdline.
  Str repeats;
  Str pause;
  Str condition;  // from the text of `sh -c`, where the repeated command was too short to be seen
  Pid last_ended_child = 0;

  std::uint64_t shape = 0;  // equal for siblings that are alike, with all below them

  [[nodiscard]] bool is_by_exec() const { return origin == Origin::exec_session; }
  [[nodiscard]] bool is_podinit() const {
    return is_one_of("podinit podinit-tls docker-init podman-init", name.data());
  }
  [[nodiscard]] bool hides_descriptors() const { return files->descriptors.empty(); }
  [[nodiscard]] bool hides_wait() const { return state != 'R' && files->wchan.size() <= 1; }
};

class Answer {
 public:
  static std::size_t storage_size(const Capture& capture);
  // Both must outlast the answer. With `top`, it is only about that process's descendants.
  Answer(const Capture& capture, std::span<std::byte> storage, Pid top = 0);

  [[nodiscard]] const Capture& capture() const { return capture_; }
  [[nodiscard]] const Sockets& sockets() const { return sockets_; }
  // Oldest first, and so parents before their children.
  [[nodiscard]] const Vector<Waiter*>& processes() const { return tree_; }
  [[nodiscard]] Waiter* find(Pid pid) const { return by_pid_.find(static_cast<std::uint64_t>(pid)); }
  // Null if no process is seen.
  [[nodiscard]] const Waiter* cause() const { return cause_; }

 private:
  void add_processes(std::span<Waiter> room, Pid top);
  void measure(Waiter& process, const ProcessFiles* before) const;
  void choose_cause();

  const Capture& capture_;
  Sockets sockets_;
  Vector<Waiter*> tree_;
  HashTable<Waiter*> by_pid_;
  const Waiter* cause_ = nullptr;
};

// In waits.cpp. Sets each process's kind, and what goes with that.
void find_waits(const Answer& answer);
// In loops.cpp. Changes the kind of those that keep starting one command.
void find_loops(const Answer& answer);

}  // namespace podinit
