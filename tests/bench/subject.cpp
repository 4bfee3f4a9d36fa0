// The command in the benchmark. With no argument it exits at once.
// With one, it writes a byte when it is ready and another for each SIGUSR1.
#include <unistd.h>

#include <csignal>

int main(int count, char** /*arguments*/) {
  if (count == 1) return 0;
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGUSR1);
  sigprocmask(SIG_BLOCK, &awaited, nullptr);
  while (write(STDOUT_FILENO, "\n", 1) == 1) sigwaitinfo(&awaited, nullptr);
  return 1;
}
