#include "os/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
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

[[gnu::noinline]] void release_unused_stack() {
  constexpr std::uintptr_t in_use = 1024;  // by this call itself
  const auto page = static_cast<std::uintptr_t>(::getpagesize());
  const std::uintptr_t size =
      std::max<std::uintptr_t>(page, 32768);  // far less than the kernel keeps free below a stack
  const std::uintptr_t end = (reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - in_use) & ~(page - 1);
  SYS_RAW(madvise, end - size, size, MADV_DONTNEED).ignore();
}

}  // namespace podinit
