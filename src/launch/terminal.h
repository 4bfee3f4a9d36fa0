// The controlling terminal, which podinit lends to one child's group at a time.
#pragma once

#include "os/file.h"
#include "proc/process.h"

namespace podinit {

class Terminal {
 public:
  // Finds the controlling terminal, if there is one.
  void open();

  [[nodiscard]] bool exists() const { return fd_.is_open(); }
  [[nodiscard]] int fd() const { return fd_.get(); }
  [[nodiscard]] bool is_lent() const { return lent_; }
  [[nodiscard]] bool in_foreground() const;

  // For a child that makes itself the foreground before it runs anything: the descriptor, or -1 if podinit is not that.
  [[nodiscard]] int lend();
  // Does nothing unless podinit is in the foreground.
  void lend_to(Pid group);
  void take_back();

 private:
  Fd fd_;
  bool lent_ = false;
};

}  // namespace podinit
