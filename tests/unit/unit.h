// What the unit tests share.
#pragma once

#include <doctest/doctest.h>

#include <ostream>
#include <string>

#include "base/text.h"

using namespace podinit;
using namespace std::literals;

inline std::string formatted(const char* pattern, Args args) { return FixedText<512>(pattern, args).c_str(); }
