#include "launch/libraries.h"

#include <sys/wait.h>

#include "launch/diagnosis.h"
#include "os/clock.h"
#include "os/file.h"

namespace podinit {
namespace {

// The start of what the loader writes to stderr. It has ended within milliseconds, unless a file system hangs.
Str complaint_of(Launch launch, std::span<char> buffer) {
  std::array<int, 2> ends{};
  if (!SYS(pipe2, ends.data(), O_CLOEXEC | O_NONBLOCK)) return "";
  const Fd reader = Fd::adopt(ends[0]).value_or({});
  Fd writer = Fd::adopt(ends[1]).value_or({});
  launch.own_group = false;
  launch.terminal = -1;
  launch.probe_stderr = writer.get();
  const Pid child = spawn(launch).value_or({}).pid;
  writer.close();
  if (child == 0) return "";
  const bool has_ended = wait_for(reader.get(), 0, second);
  SYS(kill, child, SIGKILL).ignore();
  SYS(waitpid, child, nullptr, has_ended ? 0 : WNOHANG).ignore();
  const int size = SYS(read, reader.get(), buffer.data(), buffer.size()).value_or(0);
  return {buffer.data(), static_cast<std::size_t>(size)};
}

}  // namespace

bool diagnose_libraries(const Launch& launch, Text& out) {
  Path program("");
  Path loader("");
  if (!find_loader(launch.arguments[0], launch.environment, program, loader)) return false;
  FixedText<8> option("--list", {});
  std::array<char*, 5> arguments{nullptr, loader.data(), option.data(), program.data()};
  Launch listing = launch;
  listing.arguments = &arguments[1];
  std::array<char, 1024> buffer;
  const Str complaint = complaint_of(listing, buffer);
  // In the words of glibc and of musl.
  for (const Str lead : {"error while loading shared libraries: ", "Error loading shared library "}) {
    Str rest = value_after(complaint, lead);
    const Str library = take_until(rest, ':');
    if (library.empty()) continue;
    out.format("its shared library {} cannot be loaded ({}); install that in the image, or set LD_LIBRARY_PATH",
               {library, trim(rest)});
    return true;
  }
  return false;
}

}  // namespace podinit
