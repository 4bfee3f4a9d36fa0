#include "os/pages.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include <cstdint>

#include "os/sys.h"

namespace podinit {

Pages::~Pages() {
  if (!empty()) SYS(munmap, bytes_.data(), bytes_.size()).ignore();
}

Pages::Pages(std::size_t size, Sharing sharing) {
  const int flags = MAP_ANONYMOUS | MAP_NORESERVE | (sharing == Sharing::none ? MAP_PRIVATE : MAP_SHARED);
  void* start = nullptr;
  const Result<> mapped = sys::call("mmap", [&] {
    start = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    return start == MAP_FAILED ? -1 : 0;  // NOLINT(performance-no-int-to-ptr): libc's macro
  });
  if (!mapped) return;
  // Or the first touch could bring in two megabytes.
  constexpr std::size_t huge_page = 2 << 20;
  if (size >= huge_page) SYS(madvise, start, size, MADV_NOHUGEPAGE).ignore();
  bytes_ = {static_cast<std::byte*>(start), size};
}

void release_unused_stack() {
  constexpr std::uintptr_t margin = 384;  // for this frame and madvise's own
  constexpr std::uintptr_t depth = 64 << 10;
  const auto page = static_cast<std::uintptr_t>(::getauxval(AT_PAGESZ));
  const std::uintptr_t end = (reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - margin) / page * page;
  SYS_RAW(madvise, end - depth, depth, MADV_DONTNEED).ignore();
}

}  // namespace podinit
