// The start of the last line that is not blank, of output of any size.
#pragma once

#include "base/text.h"

namespace podinit {

class LastLine {
 public:
  void take(Str bytes) {
    for (const char c : bytes) {
      if (c == '\n' || c == '\r') ended_ = true;
      if (ended_ && is_blank(c)) continue;
      if (ended_) line_.cut_to(0);
      ended_ = false;
      line_.add(c == '\0' ? ' ' : c);
    }
  }

  [[nodiscard]] Str view() const { return trim(line_.view()); }

 private:
  FixedText<201> line_;
  bool ended_ = true;
};

}  // namespace podinit
