// Reports what a confined process is, and may do.
//   probe ids                      its ids, groups and HOME
//   probe caps                     its five capability sets, and no_new_privs
//   probe bind PORT                whether it can bind that port on loopback
//   probe pry                      whether it can trace PID 1, or open its memory
//   probe thread                   whether it can start a thread
//   probe ask CALL...              "CALL=VERDICT" from the filters in force; no call is carried out
//   probe fail CALL ERRNO CMD...   runs CMD with CALL answering ERRNO; 0 feigns success
// A CALL is [x32:|i386:]NUMBER[,ARGUMENT]...
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <iostream>
#include <set>
#include <span>
#include <sstream>
#include <vector>

namespace {

constexpr int allowed = 250;  // no real errno
constexpr unsigned question_mark = 0x51554553;

std::string errno_name(int number) {
  const char* name = strerrorname_np(number);
  return name != nullptr ? name : std::to_string(number);
}

void report(const std::string& what, bool succeeded) {
  const int error = errno;
  std::cout << what << "=" << (succeeded ? "ok" : errno_name(error)) << "\n";
}

void ids() {
  std::array<uid_t, 3> user{};
  std::array<gid_t, 3> group{};
  getresuid(user.data(), &user[1], &user[2]);
  getresgid(group.data(), &group[1], &group[2]);
  std::vector<gid_t> groups(static_cast<std::size_t>(getgroups(0, nullptr)));
  if (getgroups(static_cast<int>(groups.size()), groups.data()) < 0) _exit(1);
  std::cout << "uid=" << user[0] << "," << user[1] << "," << user[2];
  std::cout << " gid=" << group[0] << "," << group[1] << "," << group[2] << " groups=";
  // Whether the list repeats the primary group changes no permission.
  for (const gid_t other : std::set(groups.begin(), groups.end())) {
    if (other != group[0]) std::cout << other << ",";
  }
  const char* home = std::getenv("HOME");
  std::cout << " home=" << (home != nullptr ? home : "") << "\n";
}

void caps() {
  std::ifstream status("/proc/self/status");
  for (std::string label, value; status >> label && std::getline(status, value);) {
    if (label.starts_with("Cap") || label == "NoNewPrivs:") {
      std::cout << label << std::hex << std::stoull(value, nullptr, 16) << "\n";
    }
  }
}

void bind_port(const std::string& port) {
  const sockaddr_in address{AF_INET, htons(static_cast<in_port_t>(std::stoi(port))), {htonl(INADDR_LOOPBACK)}, {}};
  const int fd = socket(AF_INET, SOCK_STREAM, 0);
  report("bind", fd >= 0 && bind(fd, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
}

void pry() {
  report("memory", open("/proc/1/mem", O_RDWR) >= 0);
  report("trace", ptrace(PTRACE_SEIZE, 1, nullptr, nullptr) == 0);
}

void start_thread() {
  pthread_t thread{};
  const auto nothing = [](void*) -> void* { return nullptr; };
  errno = pthread_create(&thread, nullptr, nothing, nullptr);
  report("thread", errno == 0);
}

// The number, then the arguments.
std::vector<unsigned long> numbers_of(const std::string& call) {
  std::istringstream list(call.substr(call.find(':') + 1));
  std::vector<unsigned long> numbers;
  for (std::string word; std::getline(list, word, ',');) numbers.push_back(std::stoul(word, nullptr, 0));
  return numbers;
}

int load(std::vector<sock_filter> code, unsigned flags) {
  const sock_fprog program{static_cast<unsigned short>(code.size()), code.data()};
  const long result = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
  if (result >= 0) return static_cast<int>(result);
  std::perror("probe: seccomp");
  _exit(1);
}

int errno_of(const std::string& call) {
  std::vector<unsigned long> n = numbers_of(call);
  n.resize(6);
#ifdef __x86_64__
  if (call.starts_with("x32:")) n[0] |= __X32_SYSCALL_BIT;
  if (call.starts_with("i386:")) {
    asm volatile("int $0x80" : "+a"(n[0]) : "b"(n[1]), "c"(n[2]), "d"(n[3]) : "r8", "r9", "r10", "r11", "memory");
    return -static_cast<int>(n[0]);
  }
#endif
  return syscall(static_cast<long>(n[0]), n[1], n[2], n[3], n[4], n[5], question_mark) < 0 ? errno : 0;
}

// A notification ranks below an errno and a kill, so a marked call gets here only if every other filter lets it pass.
pid_t start_answering() {
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);  // a kill leaves no core file
  const int listener = load({BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
                             BPF_JUMP(BPF_JMP | BPF_JEQ, AUDIT_ARCH_I386, 2, 0),
                             BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[5])),
                             BPF_JUMP(BPF_JMP | BPF_JEQ, question_mark, 0, 1),
                             BPF_STMT(BPF_RET, SECCOMP_RET_USER_NOTIF), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)},
                            SECCOMP_FILTER_FLAG_NEW_LISTENER);
  const pid_t answerer = fork();
  if (answerer < 0) _exit(1);
  if (answerer > 0) return answerer;
  for (seccomp_notif question{}; ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &question) == 0; question = {}) {
    seccomp_notif_resp answer{question.id, 0, -allowed, 0};
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
  }
  _exit(0);
}

void ask(std::span<char*> calls) {
  const pid_t answerer = start_answering();
  for (const char* call : calls) {
    // The mark is left behind in a register, where it would catch the next call too.
    if (fork() == 0) syscall(SYS_exit_group, errno_of(call), 0, 0, 0, 0, 0);
    int status = 0;
    wait(&status);
    std::string verdict = WEXITSTATUS(status) == allowed ? "ok" : errno_name(WEXITSTATUS(status));
    if (WIFSIGNALED(status)) verdict = std::string("SIG") + sigabbrev_np(WTERMSIG(status));
    std::cout << call << "=" << verdict << "\n";
  }
  kill(answerer, SIGKILL);
}

int fail(const std::string& call, const std::string& error, char** command) {
  const std::vector<unsigned long> n = numbers_of(call);
  const bool any_argument = n.size() == 1;
  load({BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, static_cast<unsigned>(n[0]), 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[0])),
        BPF_JUMP(BPF_JMP | BPF_JEQ, static_cast<unsigned>(n.back()), 0, static_cast<__u8>(any_argument ? 0 : 1)),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | static_cast<unsigned>(std::stoi(error))),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)},
       0);
  return execvp(command[0], command);
}

}  // namespace

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape): a wrong call may crash it
  const std::string verb = count > 1 ? arguments[1] : "";
  if (verb == "fail" && count > 4) return fail(arguments[2], arguments[3], arguments + 4);
  if (verb == "ids") ids();
  if (verb == "caps") caps();
  if (verb == "bind" && count > 2) bind_port(arguments[2]);
  if (verb == "pry") pry();
  if (verb == "thread") start_thread();
  if (verb == "ask") ask({arguments + 2, arguments + count});
  return 0;
}
