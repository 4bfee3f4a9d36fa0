#include "launch/program.h"

#include <elf.h>

#include "base/keywords.h"

namespace podinit {
namespace {

using Kind = ProgramHeader::Kind;

// The file may be for any processor, so its fields are read byte by byte.
ProgramHeader parse_elf(Str file) {
  if (file.size() < sizeof(Elf32_Ehdr)) return {Kind::broken_elf};
  const bool wide = file[EI_CLASS] == ELFCLASS64;
  const bool big_endian = file[EI_DATA] == ELFDATA2MSB;
  const auto field = [&](std::uint64_t offset, std::size_t size) {
    const Str bytes = offset < file.size() ? first(skip(file, static_cast<std::size_t>(offset)), size) : "";
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      value = value << 8 | static_cast<unsigned char>(bytes[big_endian ? i : bytes.size() - 1 - i]);
    }
    return value;
  };
#define FIELD(start, Type, name)                                                    \
  (wide ? field((start) + offsetof(Elf64_##Type, name), sizeof(Elf64_##Type::name)) \
        : field((start) + offsetof(Elf32_##Type, name), sizeof(Elf32_##Type::name)))
  ProgramHeader header{.kind = Kind::elf, .machine = static_cast<std::uint16_t>(FIELD(0, Ehdr, e_machine))};
  const std::uint64_t entry_size = FIELD(0, Ehdr, e_phentsize);
  std::uint64_t entry = FIELD(0, Ehdr, e_phoff);
  for (std::uint64_t left = FIELD(0, Ehdr, e_phnum); left > 0 && entry < file.size(); --left, entry += entry_size) {
    if (FIELD(entry, Phdr, p_type) == PT_INTERP) header.loader_offset = FIELD(entry, Phdr, p_offset);
  }
#undef FIELD
  return header;
}

}  // namespace

ProgramHeader parse_program_header(Str start) {
  if (first(start, SELFMAG) == ELFMAG) return parse_elf(start);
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
  static constexpr std::array<Keyword<int>, 10> names{{{"i386", EM_386},
                                                       {"mips", EM_MIPS},
                                                       {"ppc", EM_PPC},
                                                       {"ppc64", EM_PPC64},
                                                       {"s390x", EM_S390},
                                                       {"arm", EM_ARM},
                                                       {"x86_64", EM_X86_64},
                                                       {"aarch64", EM_AARCH64},
                                                       {"riscv64", EM_RISCV},
                                                       {"loongarch64", EM_LOONGARCH}}};
  return word_for(names, int{machine}, "an unknown processor");
}

}  // namespace podinit
