// Has the likely cause ready when podinit is due to report a timeout or a slow stop. A child watches shortly before
// that time, so the loop neither waits for it nor reads anything that could block.
#pragma once

#include "os/pages.h"
#include "proc/process.h"

namespace podinit {

class Inquiry {
 public:
  // Called at each turn. `due` is the time of the next report, or `never`. Returns when it is to be called again.
  Micros tend(Micros due);

  // The child's pid, while it may show in /proc; else 0.
  [[nodiscard]] Pid helper() const { return helper_; }
  // A phrase such as "; likely cause: curl cannot reach 10.0.0.1:443". Empty if none was found just now.
  [[nodiscard]] Str cause() const;

 private:
  void start();

  Pages found_;  // written by the child
  Micros due_ = never;
  Micros starts_at_ = never;
  Pid helper_ = 0;
};

}  // namespace podinit
