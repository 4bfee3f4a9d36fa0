// The files that a program's name can mean, in the order in which execvp tries them.
#pragma once

#include <climits>

#include "base/text.h"

namespace podinit {

// PATH, or what stands in for it.
Str search_path(char** environment);

class PathSearch {
 public:
  PathSearch(Str program, char** environment);

  // Null after the last.
  const char* next();

 private:
  Str program_;
  Str folders_;
  bool more_;
  FixedText<PATH_MAX> candidate_;
};

}  // namespace podinit
