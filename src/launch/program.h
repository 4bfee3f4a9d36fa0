// What the first bytes of a program file say about how the kernel would run it. Any bytes are safe to pass.
#pragma once

#include <cstdint>

#include "base/strings.h"

namespace podinit {

struct ProgramHeader {
  enum class Kind : std::uint8_t { text, binary, utf16, script, elf, broken_elf };

  Kind kind = Kind::text;
  bool byte_order_mark = false;

  // A script.
  bool crlf = false;
  Str interpreter;
  Str argument;  // the first word after it

  // ELF.
  std::uint16_t machine = 0;
  std::uint64_t loader_offset = 0;  // where in the file the loader's path stands; 0 in a static program
};

ProgramHeader parse_program_header(Str start);

// "aarch64" for an ELF machine number.
Str machine_name(std::uint16_t machine);

}  // namespace podinit
