// podinit's own lines on stderr. A line that stderr will not take within 50 ms is dropped and counted, and then the
// next ones are not waited for.
#pragma once

#include "base/text.h"
#include "base/time.h"
#include "os/log_options.h"
#include "os/termination_log.h"

namespace podinit {

// Writes what fits now, or within `patience`, without changing the descriptor's flags: the command shares them.
// False if nothing was written. A regular file is simply written to, and so waits for its disk.
bool write_without_blocking(int fd, Str bytes, Micros patience);

class Log {
 public:
  enum class Level : std::uint8_t { error, warning, info, debug };

  explicit Log(const LogOptions& options) : options_(options) {}

  // The message is escaped as a whole, so arguments need no care.
  void write(Level level, const char* pattern, Args args = {});
  void error(const char* pattern, Args args = {}) { write(Level::error, pattern, args); }
  void warning(const char* pattern, Args args = {}) { write(Level::warning, pattern, args); }
  void info(const char* pattern, Args args = {}) { write(Level::info, pattern, args); }
  void debug(const char* pattern, Args args = {}) { write(Level::debug, pattern, args); }

  // From now on as under -q, unless -v was given.
  void hush() { hushed_ = options_.verbosity == 0; }

  // A line that also goes into the termination message: for what the exit status does not tell.
  void failure(Level level, const char* pattern, Args args = {});
  // Those so far, escaped and joined.
  [[nodiscard]] Str failures() const { return failures_.empty() ? "" : failures_.as().data(); }
  void forget_failures() { failures_ = {}; }
  // A warning that goes to the termination log at once, since the runtime's SIGKILL may come before the exit.
  void warn_until_clean_exit(Str message);
  // At the exit: appends the failures to the termination log as one line or, with none, takes that warning back.
  void write_termination_message();

 private:
  void emit(Level level, const char* pattern, Args args);

  const LogOptions& options_;
  Pages failures_;
  TerminationLog termination_log_;
  int dropped_ = 0;
  bool hushed_ = false;
};

}  // namespace podinit
