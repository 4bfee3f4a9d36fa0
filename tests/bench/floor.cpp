// The least that any init does: it starts the command and waits for it. scripts/bench links this as podinit is linked.
// After -r it also forwards SIGTERM, having first read the least that could show who handles it: the stat and the
// children of the command, which is pid 2, and of the next pid. After -a it reads what podinit's rules go by as well:
// their signal masks, where they sleep, and their standard streams.
#include <fcntl.h>
#include <signal.h>  // NOLINT(modernize-deprecated-headers): it is compiled with no C++ library
#include <sys/wait.h>
#include <unistd.h>

namespace {

void glance_at(const char* path) {
  char text[4096];  // NOLINT(*-avoid-c-arrays)
  const int file = open(path, O_RDONLY);
  if (read(file, text, sizeof text) >= 0) close(file);
}

void glance_at_link(const char* path) {
  char text[256];  // NOLINT(*-avoid-c-arrays)
  [[maybe_unused]] const ssize_t size = readlink(path, text, sizeof text);
}

void read_details() {
  glance_at("/proc/2/status");
  glance_at("/proc/2/wchan");
  glance_at_link("/proc/2/fd/0");
  glance_at_link("/proc/2/fd/1");
  glance_at_link("/proc/2/fd/2");
  glance_at("/proc/3/status");
  glance_at("/proc/3/wchan");
  glance_at_link("/proc/3/fd/0");
  glance_at_link("/proc/3/fd/1");
  glance_at_link("/proc/3/fd/2");
}

void forward_after_reading(bool all) {
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGTERM);
  sigprocmask(SIG_BLOCK, &awaited, nullptr);
  sigwaitinfo(&awaited, nullptr);
  glance_at("/proc/2/stat");
  glance_at("/proc/2/task/2/children");
  glance_at("/proc/3/stat");
  glance_at("/proc/3/task/3/children");
  if (all) read_details();
  kill(2, SIGTERM);
  kill(3, SIGTERM);
}

}  // namespace

int main(int /*count*/, char** arguments) {
  const bool reads = arguments[1][0] == '-';
  char** command = arguments + (reads ? 2 : 1);
  if (vfork() == 0) {  // NOLINT(clang-analyzer-*.vfork)
    execv(command[0], command);
    _exit(127);
  }
  if (reads && getpid() == 1) forward_after_reading(arguments[1][1] == 'a');
  int status = 0;
  while (wait(&status) > 0 && reads) continue;
  _exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}
