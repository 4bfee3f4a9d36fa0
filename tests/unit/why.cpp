// What why makes of the text of /proc. The lines are those of real processes, with the numbers that matter put in.
#include <list>
#include <map>
#include <sstream>
#include <vector>

#include "support/secrets.h"
#include "unit/unit.h"
#include "why/commands.h"
#include "why/words.h"

namespace {

constexpr int uptime = 1000;

struct Task {
  int pid = 0;
  int parent = 0;
  std::string command;  // with blanks for NULs, and _ for blanks
  std::string wchan = "do_sys_poll";
  std::vector<std::string> files = {"/dev/null", "pipe:[1]", "pipe:[2]"};  // > before one that is written
  std::string syscall = {};
  char state = 'S';
  int threads = 1;
  int ticks = 0;
  int sleeps = 0;
  int age = 100;
};

std::string with_nuls(std::string command) {
  for (char& c : command) c = c == ' ' ? '\0' : c == '_' ? ' ' : c;
  return command + '\0';
}

// `peer` is as the kernel prints it.
std::string socket_line(int inode, const std::string& peer, const std::string& state, int resent = 0,
                        const std::string& own = "0100630A:A1B2") {
  return "   0: " + own + " " + peer + " " + state + " 00000000:00000000 01:0000012C 0000000" + std::to_string(resent) +
         "  1000        0 " + std::to_string(inode) + " 2 0000000000000000 1600 0 0 1 7\n";
}

struct Proc {
  std::vector<Task> now;
  std::vector<Task> earlier = {};
  std::string tcp =
      "  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid  timeout inode\n";
  std::string udp = {};
  std::string locks = {};

  [[nodiscard]] std::string answer(Audience audience = Audience::terminal, bool json = false) const {
    std::list<std::string> texts;
    std::list<std::vector<Descriptor>> descriptors;
    const auto files_of = [&](const std::vector<Task>& tasks) {
      std::vector<ProcessFiles> all;
      for (const Task& task : tasks) {
        std::ostringstream stat;
        stat << task.pid << " (" << task.command.substr(0, task.command.find(' ')) << ") " << task.state << " "
             << task.parent << " 1 1 0 -1 4194560 310 0 0 0 " << task.ticks << " 0 0 0 20 0 " << task.threads << " 0 "
             << (uptime - task.age) * 100
             << " 2654208 226 18446744073709551615 1 1 0 0 0 0 0 0 0 1 0 0 17 1 0 0 0 0 0\n";
        std::vector<Descriptor>& open = descriptors.emplace_back();
        for (const std::string& file : task.files) {
          open.push_back({skip(file, file[0] == '>' ? 1 : 0), static_cast<int>(open.size()), file[0] == '>'});
        }
        const std::string status =
            "Name:\tx\nUid:\t1000\t1000\t1000\t1000\nvoluntary_ctxt_switches:\t" + std::to_string(task.sleeps) + "\n";
        all.push_back({texts.emplace_back(stat.str()), texts.emplace_back(with_nuls(task.command)),
                       texts.emplace_back(status), task.wchan, task.syscall, open});
      }
      return all;
    };
    const std::vector<ProcessFiles> processes = files_of(now);
    const std::vector<ProcessFiles> before = files_of(earlier);
    const Capture capture{.processes = processes,
                          .taken_at = uptime * second,
                          .earlier = before,
                          .began_at = (uptime - 3) * second,
                          .tcp = tcp,
                          .udp = udp,
                          .locks = locks,
                          .resolv_conf = "search svc\nnameserver 10.96.0.10\n"};
    std::vector<std::byte> storage(Answer::storage_size(capture));
    const Answer found(capture, storage);
    std::vector<char> room(room_for_words(now.size()));
    Text text(room);
    json ? Wording{found, audience}.write_json(text) : Wording{found, audience}.write_text(text);
    return text.c_str();
  }

  [[nodiscard]] std::string conclusion(Audience audience = Audience::terminal) const {
    const std::string text = answer(audience);
    const std::string line = text.substr(text.rfind('\n', text.size() - 2) + 1);
    return line.substr(0, line.find(':') + 2) + std::string(trim(skip(line, line.find(':') + 1)));
  }
};

const Task script{1, 0, "sh run.sh", "do_wait"};
const std::string vault = "0403600A:01BB";
const std::string listener = socket_line(70, "00000000:0000", "0A", 0, "00000000:1F90");

Task with_sockets(Task task, const std::vector<int>& inodes) {
  for (const int inode : inodes) task.files.push_back(">socket:[" + std::to_string(inode) + "]");
  return task;
}

std::string masked(const std::string& command) {
  FixedText<512> text;
  add_masked_command(text, with_nuls(command));
  return text.c_str();
}

}  // namespace

TEST_CASE("why prints the tree, and ends with its conclusion") {
  const Proc proc{.now = {{1, 0, "sh -c x", "do_wait"}, with_sockets({14, 1, "curl https://vault"}, {77})},
                  .tcp = socket_line(77, vault, "02", 3)};
  CHECK(proc.answer() ==
        "sh[1]           waits for curl\n"
        "  curl[14]      is connecting to 10.96.3.4:443, with no answer after 4 tries\n"
        "likely cause:   curl cannot reach 10.96.3.4:443\n");
  CHECK(
      proc.answer(Audience::terminal, true).find(R"("cause":{"pid":14,"ppid":1,"name":"curl","wait":"connecting",)") !=
      std::string::npos);
}

TEST_CASE("an address is shown as people write it, from either byte order") {
  const auto shown = [](Str address, bool is_big_endian) {
    FixedText<64> text;
    add_address(text, address, is_big_endian);
    return std::string(text.view());
  };
  CHECK(shown("0A600304:01BB", true) == "10.96.3.4:443");
  CHECK(shown("000000FD000000000000000005000000:0050", false) == "[fd00::5]:80");
  CHECK(shown("0000000000000000FFFF00000403600A:1538", false) == "10.96.3.4:5432");
}

TEST_CASE("a connection is no wait where data flows, where it is a client's, or where a script has only inherited it") {
  Proc proc{.now = {with_sockets({1, 0, "curl"}, {77})}, .tcp = socket_line(77, vault, "01")};
  proc.earlier = proc.now;
  CHECK(proc.conclusion() == "likely cause: curl waits for a reply from 10.96.3.4:443");
  proc.now[0].sleeps = 900;
  CHECK(proc.conclusion() == "likely cause: curl is busy, with 0 % of a CPU, and is connected to 10.96.3.4:443");
  proc.now = {with_sockets(script, {77}), {2, 1, "sleep 107", "hrtimer_nanosleep"}};
  CHECK(proc.conclusion() == "likely cause: sleep has 7s left");
  proc = {.now = {with_sockets({1, 0, "nginx"}, {70, 77})},
          .tcp = listener + socket_line(77, vault, "01", 0, "0100630A:1F90")};
  CHECK(proc.conclusion() == "not stuck: nginx is listening on port 8080");
}

TEST_CASE("a wait for a reply says what speaks against it") {
  const std::string to_vault = socket_line(77, vault, "01");
  Proc proc{.now = {with_sockets({1, 0, "app"}, {76, 77})}, .tcp = socket_line(76, "0A00600A:18EB", "01") + to_vault};
  CHECK(proc.conclusion() == "likely cause: app waits for a reply from 10.96.3.4:443 or for another of its peers");
  proc.tcp = to_vault;
  proc.earlier = proc.now;
  proc.now[0].sleeps = 30;
  CHECK(proc.conclusion().ends_with("10.96.3.4:443 (it woke 30 times, so data may be flowing)"));
  proc.now[0].sleeps = 0;
  proc.tcp.replace(proc.tcp.find("00000000:"), 8, "0002A000");
  CHECK(proc.conclusion() == "likely cause: app waits for 10.96.3.4:443 to take what it has sent");
  proc.now[0].wchan = "futex_wait_queue";
  CHECK(proc.conclusion() == "no cause seen: app waits, and /proc does not show for what");
}

TEST_CASE("a loop that a server has beside it is no cause") {
  const Proc proc{.now = {with_sockets({1, 0, "nginx"}, {70}),
                          {2, 1, "sh tidy.sh", "do_wait"},
                          {9, 2, "sleep 2", "hrtimer_nanosleep"}},
                  .earlier = {{7, 2, "sleep 2"}, {8, 2, "find /tmp"}},
                  .tcp = listener};
  CHECK(proc.conclusion() == "not stuck: nginx is listening on port 8080");
}

TEST_CASE("a server's socket to its name server is no wait, but that of a worker that is starting is") {
  Proc proc{.now = {with_sockets({1, 0, "nginx", "do_epoll_wait"}, {70, 71})},
            .tcp = listener,
            .udp = socket_line(71, "0A00600A:0035", "01")};
  CHECK(proc.conclusion() == "not stuck: nginx is listening on port 8080, and has a socket open to 10.96.0.10:53");
  proc.now = {with_sockets({1, 0, "gunicorn"}, {70, 71})};
  CHECK(proc.conclusion() == "likely cause: gunicorn waits for a DNS answer from 10.96.0.10:53");
}

TEST_CASE("where /proc does not show the system call, the holder's files tell which one is locked") {
  Proc proc{.now = {{1, 0, "holder", "do_wait", {"/dev/null", "pipe:[1]", "pipe:[2]", ">/data/lock"}},
                    {2,
                     1,
                     "java -jar app.jar",
                     "futex_wait_queue",
                     {"/dev/null", "pipe:[1]", "pipe:[2]", ">/data/lock", "/app.jar"}}},
            .locks = "1: POSIX  ADVISORY  WRITE 1 08:01:456 0 EOF\n1: -> POSIX  ADVISORY  WRITE 2 08:01:456 0 EOF\n"};
  CHECK(proc.conclusion() == "likely cause: java app.jar waits for a lock on /data/lock, held by holder[1]");
}

TEST_CASE("a process in disk wait is the cause unless it makes progress, and one in vfork only waits for its child") {
  Proc proc{{{.pid = 1, .command = "ls", .wchan = "rpc_wait_bit_killable", .state = 'D', .ticks = 50}}};
  proc.earlier = proc.now;
  CHECK(proc.conclusion() ==
        "likely cause: ls is in disk wait: a disk or a file server has not answered (in the kernel's "
        "rpc_wait_bit_killable)");
  proc.now[0].ticks = 80;
  CHECK(proc.conclusion() == "likely cause: ls is busy, with 10 % of a CPU, and uses a disk");
  proc.now = {{.pid = 1, .command = "make", .wchan = "kernel_clone", .state = 'D'}, {2, 1, "cc"}};
  CHECK(proc.conclusion() == "no cause seen: cc waits, and /proc does not show for what");
}

TEST_CASE("a loop is certain once a command has run twice, and a script that runs one command after another is none") {
  Proc proc{.now = {script, {9, 1, "sleep 2", "hrtimer_nanosleep"}}, .earlier = {{8, 1, "nc -z db 5432"}}};
  CHECK(proc.conclusion() == "likely cause: sh run.sh probably is in a loop that repeats nc -z db 5432");
  proc.earlier.insert(proc.earlier.begin(), {7, 1, "sleep 2"});
  CHECK(proc.conclusion() == "likely cause: sh run.sh is in a loop that repeats nc -z db 5432");
  CHECK(proc.conclusion(Audience::log) == "likely cause: sh run.sh is in a loop that repeats nc");
  proc = {.now = {script, {9, 1, "migrate"}}, .earlier = {{7, 1, "cp a b"}, {7, 1, "cp a b"}, {8, 1, "cp c d"}}};
  CHECK(proc.conclusion().starts_with("no cause seen: migrate"));
}

TEST_CASE("a loop's condition is taken from a script only if that has one loop") {
  CHECK(loop_condition(with_nuls("sh -ec until_nslookup_db_>/dev/null;_do_sleep_2;_done")) == "nslookup db");
  CHECK(loop_condition(with_nuls("sh -c echo;_while_!_nc_db_1_2>&1\ndo_:;_done")) == "nc db 1");
  CHECK(loop_condition(with_nuls("sh -c until_a;_do_:;_done;_until_b;_do_:;_done")) == "");
  CHECK(loop_condition(with_nuls("sh -c while_true;_do_a;_done")) == "");
  CHECK(loop_condition(with_nuls("sh -c until_a;_do_sleep_1;_done;_sleep_3600")) == "");
  CHECK(loop_condition(with_nuls("sh until")) == "");
}

TEST_CASE("a pause that outlasts the watch does not pass for the end of the wait") {
  const Task pause{.pid = 9, .parent = 1, .command = "sleep 30", .wchan = "hrtimer_nanosleep", .age = 10};
  Proc proc{.now = {script, pause}};
  CHECK(proc.conclusion() ==
        "likely cause: sleep has 20s left, and may be a pause in a loop, since sh run.sh had run for 1m30s before it");
  proc.now[0].command = "sh -c while_[_!_-f_/tmp/done_];_do_sleep_30;_done";
  CHECK(proc.conclusion() == "likely cause: sh probably is in a loop that repeats [ ! -f /tmp/done ]");
}

TEST_CASE("an exec session is the cause only where the container just passes time, and never by its prompt") {
  const Task session = with_sockets({.pid = 9, .command = "git", .age = 5}, {77});
  Proc proc{.now = {{1, 0, "sleep infinity"}, session}, .tcp = listener + socket_line(77, vault, "02")};
  CHECK(proc.conclusion() == "likely cause: git cannot reach 10.96.3.4:443");
  proc.now[0] = with_sockets({1, 0, "nginx"}, {70});
  CHECK(proc.conclusion() == "not stuck: nginx is listening on port 8080");
  proc.now = {{1, 0, "sleep infinity"}, {9, 0, "bash", "wait_woken", {"/dev/pts/0"}}};
  CHECK(proc.conclusion() == "not stuck: sleep only passes time");
}

TEST_CASE("processes that are alike share a row, and any crowd fits on a screen") {
  Proc proc{{script}};
  for (int pid = 2; pid < 1000; pid += 2) {
    proc.now.push_back({pid, 1, "sh job.sh", "do_wait"});
    proc.now.push_back({pid + 1, pid, "worker"});
  }
  const std::string alike = proc.answer();
  CHECK(std::ranges::count(alike, '\n') == 4);
  CHECK(alike.find("\n  sh job.sh[2] and 498 alike  waits for worker\n    worker[3]  ") != std::string::npos);
  for (Task& task : proc.now) task.command = "p" + std::to_string(task.pid);
  CHECK(proc.answer().find("\nand 969 more processes") != std::string::npos);
}

TEST_CASE("why says what it cannot read, and shows a container's text as text") {
  const Proc proc{.now = {{.pid = 1, .command = "a\x1b[2J", .wchan = ""},
                          {.pid = 2, .parent = 1, .command = "b", .wchan = "0", .files = {}}},
                  .tcp = ""};
  const std::string text = proc.answer();
  CHECK(text.starts_with("a\\x1b[2J[1]"));
  for (const char* gap : {"files and sockets of 1 process", "wait channel of 1 process", "table of sockets"}) {
    CHECK_MESSAGE(text.find(gap) != std::string::npos, text);
  }
}

TEST_CASE("a command is shown with its hosts, and without what may be a secret") {
  CHECK(masked("/usr/bin/mysqladmin ping -h db -pXy") == "mysqladmin ping -h db -p***");
  CHECK(masked("curl -fs --retry=3 http://u:Xy@vault:8200/v1?token=Xy") == "curl -fs --retry=3 http://vault:8200/v1");
  CHECK(masked("redis-cli --no-auth-warning -a Xy ping") == "redis-cli --no-auth-warning *** *** ping");
  CHECK(masked("curl --anyauth -u admin:1234 db") == "curl --anyauth *** *** db");
  CHECK(masked("redis-cli AUTH default Xy") == "redis-cli AUTH *** ***");
  CHECK(masked("curl http://hc/ping/0b5c1d2e-8f3a-4b6c-9d7e-1a2b3c4d5e6f") == "curl http://hc/***");
  CHECK(masked("login root:Xy ghp0123456789abcdefghij [::1]:80") == "login *** *** [::1]:80");
}

TEST_CASE("no planted secret is shown of a command, of a script, or in a label") {
  for (unsigned seed = 0; seed < 20000; ++seed) {
    support::Planter planter(seed);
    std::string arguments = "python3\0"s;
    std::string line = "client";
    for (const std::string& word : planter.arguments()) {
      arguments += word + '\0';
      line += " '" + word + "'";
    }
    FixedText<1024> shown;
    add_masked_command(shown, arguments);
    add_masked_script(shown, line);
    add_label(shown, "python3", arguments);
    REQUIRE_MESSAGE(shown.view().find(support::Planter::marker) == Str::npos, line, " is shown as ",
                    std::string(shown.view()));
  }
}
