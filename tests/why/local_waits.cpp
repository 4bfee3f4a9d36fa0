// Real programs that wait for something inside their container.
#include "why/asking.h"

using namespace support;

namespace {

Scene scene(const std::string& command, const std::string& conclusion, const Setup& setup = {}) {
  return {Container(as_stranger + command, setup), "likely cause: " + conclusion};
}

}  // namespace

TEST_SUITE_BEGIN("waits inside a container");

TEST_CASE("why names a lock's file and its holder") {
  must("touch a b c d && chmod a+rw a b c d");
  Child outside("exec flock d -c 'echo held; exec cat'");
  outside.await("held");
  const std::string lockf = python +
                            " -c \"import fcntl, time; f = open('c', 'w'); fcntl.lockf(f, fcntl.LOCK_EX); "
                            "open('c.held', 'w'); time.sleep(1000)\"";
  const std::string once = " & until [ -e ";
  std::vector<Scene> scenes;
  scenes.push_back(
      scene(sh("flock a -c 'touch a.held; sleep 1000'" + once + "a.held ]; do :; done; flock a true; exit"),
            R"(flock waits for a lock on /.*/a, held by flock\[\d+\])"));
  scenes.push_back(
      scene(sh("(flock 9; touch b.held; exec sleep 1000) 9>b" + once + "b.held ]; do :; done; exec 8>b; flock 8; exit"),
            R"(flock probably waits for a lock on /.*/b, held by sleep\[\d+\])"));
  scenes.push_back(scene(sh(lockf + once + "c.held ]; do :; done; " + lockf + "; exit"),
                         R"(python3 waits for a lock on /.*/c, held by python3\[\d+\])"));
  scenes.push_back(scene("flock d true", "flock waits for a lock on /.*/d, whose holder is not seen here"));
  check_conclusions(scenes);
}

TEST_CASE("why names a FIFO, a pipe's other end, and stdin") {
  must("mkfifo -m 666 unopened opened");
  const std::string deadlock = "import subprocess as s; s.Popen(['seq', '1000000'], stdout=s.PIPE).wait()";
  std::vector<Scene> scenes;
  scenes.push_back(
      scene(sh("cat unopened; exit"), "cat unopened waits to open a FIFO that nobody has opened at its other end"));
  scenes.push_back(scene(sh("exec 3<>opened; cat opened 3<&-; exit"),
                         R"(cat waits to read from the FIFO /.*/opened, whose other end is sh\[1\])"));
  scenes.push_back(
      scene(python + " -c \"" + deadlock + "\"", R"(seq waits to write to a pipe, whose other end is python3\[1\])"));
  scenes.push_back(scene(sh("wc -l; exit"), "wc waits for input on stdin"));
  check_conclusions(scenes);
}

TEST_CASE("why names a prompt for a password") {
  std::vector<Scene> scenes;
  const std::string asks = " waits for input from the terminal";
  scenes.push_back(scene("psql -W -h 127.0.0.1 -U app", "psql" + asks + ", such as a password", on_terminal));
  scenes.push_back(scene(python + " -c 'import getpass; getpass.getpass()'", "python3" + asks + ", such as a password",
                         on_terminal));
  scenes.push_back(scene(bash("read -rs password"), "bash" + asks, on_terminal));
  check_conclusions(scenes);
}

TEST_CASE("why tells a busy loop, a suspended process, a sleep and an idler apart") {
  std::vector<Scene> scenes;
  scenes.push_back(scene("nice " + sh("while :; do :; done"), R"(sh is busy, with \d+ % of a CPU)"));
  scenes.push_back(scene(sh("sh -c 'kill -STOP $$'; exit"), "sh is suspended"));
  scenes.push_back(scene(sh("sleep 10m; exit"), R"(sleep has [89]m\d*s? left)"));
  scenes.push_back({Container(as_stranger + "sleep infinity"), "not stuck: sleep only passes time"});
  scenes.push_back({Container(as_stranger + "podinit --pause"), "no cause seen: podinit runs no command: .*"});
  check_conclusions(scenes);
}

TEST_CASE("why names what a retry loop repeats") {
  must("ln -s $(command -v busybox) nslookup");
  write_file("wait.sh", "#!/bin/bash\nuntil pg_isready -qh 127.0.0.1; do sleep 1; done\n", 0755);
  write_file("wait.py",
             "import subprocess, time\nwhile subprocess.call(['curl', '-s', 'localhost:1']):\n    time.sleep(0.5)\n");
  const std::string repeats = " (probably )?is in a loop that repeats ";
  std::vector<Scene> scenes;
  scenes.push_back(
      scene(sh("PATH=.:$PATH\nuntil nslookup db; do sleep 2; done >/dev/null 2>&1"), "sh" + repeats + "nslookup db"));
  scenes.push_back(scene(sh("while ! test -e flag; do sleep 60; done"), "sh" + repeats + "test -e flag"));
  scenes.push_back(scene("./wait.sh", "wait.sh" + repeats + "pg_isready -qh 127.0.0.1"));
  scenes.push_back(scene(python + " wait.py", "python3 wait.py" + repeats + "curl -s localhost:1"));
  check_conclusions(scenes);
}

TEST_CASE("why sends no signal, traces nothing, makes no connection, and opens only /proc") {
  const Container container(sh("sleep 1000; exit"));
  await_process(container, "sleep 1000");
  CHECK(container.exec("strace -o trace podinit ctl why --json >answer").status == 0);
  CHECK(run("grep -E '^(kill|tkill|tgkill|ptrace|socket|connect|process_vm|pidfd|clone|fork)' trace").output == "");
  CHECK(run("grep -E '^open(at)?\\((AT_FDCWD, )?\"' trace | grep -v '\"/proc'").output == "");
  CHECK(must("jq -c '[.verdict, .cause.wait, .cause.name, .processes[0].wait]' answer") ==
        "[\"likely cause\",\"sleep\",\"sleep\",\"child\"]\n");
}

TEST_CASE("why refuses a /proc that is missing or belongs to another PID namespace") {
  CHECK(run_as_init("podinit ctl why", hide_proc).status == 125);
  Container foreign("podinit ctl why", {.mount_proc = false});
  CHECK(foreign.finish() == 125);
  CHECK_HAS(foreign.output(), "needs the /proc of this container");
}

// A frozen file system stands in for a file server that has gone.
TEST_CASE("the arguments of a process in uninterruptible sleep are read neither by why nor by a stop") {
  must("truncate -s 8M disk && mkfs.ext4 -q disk && mkdir mounted");
  Container container("strace -DD -o trace podinit -- " + sh("echo >mounted/file"), {},
                      "mount -o loop disk mounted && fsfreeze -f mounted");
  container.await_success("ps -o stat= -C sh | grep -q D");
  const std::string answer = container.exec("podinit ctl why").output;
  container.send(SIGTERM);
  container.await_true("podinit has scanned", [] { return has(read_file("trace"), "kill("); });
  const std::string opened = read_file("trace");
  container.exec("fsfreeze -u mounted");
  CHECK_HAS(answer, "sh is in disk wait");
  CHECK_LACKS(opened, "cmdline");
}
