// Programs under test. Each is given as a shell command line; its stdout and stderr are read as one text.
#pragma once

#include <doctest/doctest.h>
#include <sys/types.h>

#include <csignal>
#include <functional>
#include <string>

namespace support {

// A wait that takes this long is a hang. No test is about speed.
inline constexpr int patience_seconds = 90;

struct Setup {
  bool terminal = false;
  bool mount_proc = true;                  // for a Container
  std::function<void()> before_exec = {};  // runs in the child
};

struct Outcome {
  int status = -1;  // 128+N after signal N
  std::string output;
};

class Child {
 public:
  explicit Child(const std::string& command, const Setup& setup = {});
  Child(Child&& other) noexcept;
  Child& operator=(Child&&) = delete;
  ~Child();  // kills it

  // Waits until the output holds `text` that many times. Fails the test on a hang, or if the output ends first.
  void await(const std::string& text, int times = 1);
  // Waits for the exit, and returns the status.
  int finish();
  // A signal, then finish.
  int stop(int signal = SIGTERM);
  void send(int signal) const;
  void type(const std::string& keys) const;
  void resize(unsigned short rows, unsigned short columns) const;
  void close_input();
  [[nodiscard]] bool alive();
  [[nodiscard]] const std::string& output();
  [[nodiscard]] int count(const std::string& text);
  [[nodiscard]] pid_t pid() const { return pid_; }

 protected:
  Child() = default;
  // `isolate` runs in the child, before anything else.
  void start(const std::string& command, const Setup& setup, int clone_flags, const std::function<void()>& isolate);

 private:
  bool read_some(int timeout_ms);

  pid_t pid_ = -1;
  int status_ = -1;
  int from_ = -1;
  int to_ = -1;
  std::string output_;
};

Outcome run(const std::string& command);
// Fails the test unless the command succeeds. Returns its output.
std::string must(const std::string& command);

// Polls for something that announces itself nowhere.
void eventually(const std::string& what, const std::function<bool()>& holds);

bool has(const std::string& text, const std::string& part);
int occurrences(const std::string& text, const std::string& part);
std::string shell_quote(const std::string& word);
std::string read_file(const std::string& path);
void write_file(const std::string& path, const std::string& content, mode_t mode = 0644);

// Fails the test if it has called a program that is not installed. Every wait checks this.
void require_called_tools();
// Fails the test unless this file, which comes with that package, is there.
void require_installed(const std::string& path, const std::string& package);

// Marks the test as skipped, and says why it cannot run here. Where CI is set, that fails it.
void skip(const std::string& why);

}  // namespace support

#define SKIP_UNLESS(condition, why) \
  if (!(condition)) return support::skip(why)

// Show the whole text on failure. It is evaluated once, since it may run a command.
#define CHECK_TEXT(check, text, part)                  \
  do {                                                 \
    const std::string whole_text = (text);             \
    check(support::has(whole_text, part), whole_text); \
  } while (false)
#define CHECK_HAS(text, part) CHECK_TEXT(CHECK_MESSAGE, text, part)
#define CHECK_LACKS(text, part) CHECK_TEXT(CHECK_FALSE_MESSAGE, text, part)
