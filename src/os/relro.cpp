#include "os/relro.h"

#include <link.h>
#include <sys/mman.h>

#include <cstdint>
#include <span>

#include "os/sys.h"

namespace podinit {

void protect_relocated_data() {
  const auto protect_first = [](dl_phdr_info* program, std::size_t /*size*/, void* /*unused*/) {
    const std::uintptr_t whole_pages = ~(static_cast<std::uintptr_t>(::getpagesize()) - 1);
    for (const auto& header : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
      if (header.p_type != PT_GNU_RELRO) continue;
      const std::uintptr_t start = (program->dlpi_addr + header.p_vaddr) & whole_pages;
      const std::uintptr_t end = (program->dlpi_addr + header.p_vaddr + header.p_memsz) & whole_pages;
      SYS_RAW(mprotect, start, end - start, PROT_READ).ignore();
    }
    return 1;
  };
  ::dl_iterate_phdr(protect_first, nullptr);
}

}  // namespace podinit
