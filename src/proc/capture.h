// The text of /proc as it was read in a container: by podinit itself, or by a shell for the plugin. The text belongs
// to whoever read it, and a file that could not be read is empty.
#pragma once

#include <span>

#include "base/strings.h"
#include "base/time.h"

namespace podinit {

// An entry of /proc/PID/fd.
struct Descriptor {
  Str target;
  int number = 0;
  bool writes = false;  // it is open for writing
};

struct ProcessFiles {
  Str stat;
  Str cmdline;
  Str status;
  Str wchan;
  Str syscall;
  std::span<const Descriptor> descriptors;
};

struct Capture {
  std::span<const ProcessFiles> processes;
  Micros taken_at = 0;
  bool is_partial = false;  // there were more processes or descriptors than these

  // The processes when the watch began, and glimpses of those that started during it. These have no descriptors.
  std::span<const ProcessFiles> earlier;
  Micros began_at = 0;

  Str tcp;
  Str tcp6;
  Str udp;
  Str udp6;
  Str unix_sockets;
  Str locks;
  Str resolv_conf;
  bool is_big_endian = false;  // the kernel prints addresses in its own byte order
};

}  // namespace podinit
