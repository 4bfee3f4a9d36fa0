// The least that any init does: it starts the command and waits for it. scripts/bench links this as podinit is linked.
#include <sys/wait.h>
#include <unistd.h>

int main(int /*count*/, char** arguments) {
  if (vfork() == 0) {  // NOLINT(clang-analyzer-*.vfork)
    execv(arguments[1], arguments + 1);
    _exit(127);
  }
  int status = 0;
  wait(&status);
  _exit(WEXITSTATUS(status));
}
