// The command in the benchmark. With no argument it exits at once.
// With one, it writes a byte when it is ready and another for each SIGUSR1 or SIGTERM; with "stay", SIGTERM ends it.
#include <unistd.h>

#include <csignal>
#include <cstring>

int main(int count, char** arguments) {
  if (count == 1) return 0;
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGUSR1);
  if (std::strcmp(arguments[1], "stay") != 0) sigaddset(&awaited, SIGTERM);
  sigprocmask(SIG_BLOCK, &awaited, nullptr);
  while (write(STDOUT_FILENO, "\n", 1) == 1) sigwaitinfo(&awaited, nullptr);
  return 1;
}
