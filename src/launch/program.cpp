#include "launch/program.h"

#include <array>

namespace podinit {
namespace {

using Kind = ProgramHeader::Kind;

// Offsets are those of elf(5), for 32 and for 64 bits.
ProgramHeader parse_elf(Str file) {
  constexpr std::size_t header_size = 52;
  constexpr std::uint64_t interpreter_segment = 3;
  if (file.size() < header_size) return {Kind::broken_elf};
  const bool wide = file[4] == 2;
  const bool big_endian = file[5] == 2;
  const auto field = [&](std::uint64_t offset, std::size_t size) {
    const Str bytes = offset < file.size() ? first(skip(file, static_cast<std::size_t>(offset)), size) : "";
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      value = value << 8 | static_cast<unsigned char>(bytes[big_endian ? i : bytes.size() - 1 - i]);
    }
    return value;
  };
  const std::size_t word = wide ? 8 : 4;
  ProgramHeader header{.kind = Kind::elf, .machine = static_cast<std::uint16_t>(field(18, 2))};
  const std::uint64_t entry_size = field(wide ? 54 : 42, 2);
  std::uint64_t entry = field(wide ? 32 : 28, word);
  for (std::uint64_t left = field(wide ? 56 : 44, 2); left > 0 && entry < file.size(); --left, entry += entry_size) {
    if (field(entry, 4) == interpreter_segment) header.loader_offset = field(entry + word, word);
  }
  return header;
}

}  // namespace

ProgramHeader parse_program_header(Str start) {
  if (first(start, 4) == "\177ELF") return parse_elf(start);
  if (has_utf16_mark(start)) return {Kind::utf16};
  ProgramHeader header{.byte_order_mark = take_prefix(start, byte_order_mark)};
  Str line = take_until(start, '\n');
  if (!take_prefix(line, "#!")) {
    header.kind = contains(line, '\0') ? Kind::binary : Kind::text;
    return header;
  }
  line = take_until(line, '\0');
  header.kind = Kind::script;
  header.crlf = contains(line, '\r');
  header.interpreter = take_word(line);
  header.argument = take_word(line);
  return header;
}

Str machine_name(std::uint16_t machine) {
  constexpr std::array<std::uint16_t, 10> numbers{3, 8, 20, 21, 22, 40, 62, 183, 243, 258};
  int index = 0;
  for (const std::uint16_t number : numbers) {
    if (number == machine) return word_at("i386 mips ppc ppc64 s390x arm x86_64 aarch64 riscv64 loongarch64", index);
    ++index;
  }
  return "an unknown processor";
}

}  // namespace podinit
