// The seam. A system call that can fail goes through SYS or SYS_RAW, which turn errno into a Result and let a test
// build make the call fail. Calls such as getpid do not, nor those that a library makes inside its own work.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

#include "base/result.h"

namespace podinit::sys {

// The errno with which this call is to fail without being made; 0 to make it.
// The product links no_faults.cpp, and the fault sweep its own.
int injected_fault(const char* operation);

// Errno is read here alone.
Result<> outcome(const char* operation, long returned);

template <class Call>
Result<> call(const char* operation, Call make) {
  if (const int fault = injected_fault(operation)) return Error{operation, fault};
  return outcome(operation, make());
}

// syscall(2) reads each argument as a long, so on 32 bits a wider one would shift the rest.
template <class... Arguments>
long raw(long number, Arguments... arguments) {
  static_assert(((sizeof(Arguments) <= sizeof(long)) && ...));  // NOLINT(bugprone-sizeof-expression)
  return ::syscall(number, arguments...);
}

// The kernel's own timespec, which libc's need not match.
struct Timespec {
  long seconds = 0;
  long nanoseconds = 0;
};

}  // namespace podinit::sys

#define SYS(name, ...) ::podinit::sys::call(#name, [&] { return ::name(__VA_ARGS__); })

// Past libc, where its wrapper is missing, hides signals 32 to 34, or is unsafe after vfork.
#define SYS_RAW(name, ...) ::podinit::sys::call(#name, [&] { return ::podinit::sys::raw(SYS_##name, __VA_ARGS__); })
