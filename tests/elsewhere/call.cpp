// usage: call NUMBER
// Makes that system call with no arguments, and prints "ok" or the name of its error.
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

int main(int count, char** arguments) {
  if (count != 2) return 2;
  const long result = syscall(std::strtol(arguments[1], nullptr, 10), 0L, 0L, 0L, 0L);
  return std::puts(result < 0 ? strerrorname_np(errno) : "ok") < 0 ? 1 : 0;
}
