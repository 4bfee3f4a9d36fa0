// podinit-shell, as scripts/build leaves it, alone in a read-only root and under a uid with no name.
#include "support/container.h"

using namespace support;

namespace {

// The root holds the shell, ./script if there is one, /proc, /dev and a writable /tmp.
Container in_bare_root(const std::string& command, const Setup& setup = {}) {
  must(R"(mkdir -p root/proc root/dev root/tmp && cp "$TEST_SOURCE/build/podinit-shell" root/)");
  must("chmod -R a+rX root && if test -e script; then cp -p script root/; fi");
  return Container("chroot --userspec=4321:0 root " + command, setup,
                   "mount --bind root root; mount -o remount,bind,ro root; mount -t proc proc root/proc; "
                   "mount --rbind /dev root/dev; mount -t tmpfs tmpfs root/tmp");
}

std::string output_of(const std::string& command) {
  Container container = in_bare_root(command);
  CHECK_MESSAGE(container.finish() == 0, container.output());
  return container.output();
}

std::string script_output(const std::string& script) {
  return output_of("/podinit-shell sh -ec " + shell_quote(script));
}

}  // namespace

TEST_SUITE_BEGIN("shell");

TEST_CASE("podinit-shell takes the applet from its first argument, also as a script's interpreter") {
  SKIP_UNLESS(is_real_root(), needs_root);
  CHECK(output_of("/podinit-shell ls /podinit-shell") == "/podinit-shell\n");
  write_file("script", "#!/podinit-shell sh\nprintf '[%s]' \"$0\" \"$@\"\n", 0755);
  CHECK(output_of("/script 'two words' ''") == "[/script][two words][]");
}

TEST_CASE("podinit-shell has the tools that one reaches for first, with nothing on PATH") {
  SKIP_UNLESS(is_real_root(), needs_root);
  CHECK(script_output("for tool in ls cat env printenv ps top vi grep sed awk find xargs wget nc nslookup netstat tar "
                      "gzip cp mv rm mkdir ln chmod id head tail less df du stat od base64 kill sleep printf test "
                      "touch wc sort; do command -v $tool >/dev/null || echo no $tool; done")
            .empty());
}

TEST_CASE("podinit-shell's applets start one another") {
  SKIP_UNLESS(is_real_root(), needs_root);
  CHECK(script_output("id -u; touch /file 2>&1 | grep -c Read-only; cd /tmp; mkdir in; echo old >in/file; "
                      "find in -type f -exec sed -i s/old/new/ {} +; tar -czf in.tgz in; rm -r in; tar -xf in.tgz; "
                      "echo in/file | xargs cat; env A=b printenv A; echo c | awk '{ print }'; "
                      "ps -o pid | sed -n 2p | tr -d ' '") == "4321\n1\nnew\nb\nc\n1\n");
}

TEST_CASE("podinit-shell's wget fetches from its nc") {
  SKIP_UNLESS(is_real_root(), needs_root);
  CHECK(script_output(R"(printf 'HTTP/1.0 200 OK\r\nContent-Length: 5\r\n\r\nhello' | nc -l -p 8080 >/dev/null & )"
                      "until netstat -ltn | grep -q :8080; do sleep 0.01; done; wget -qO- http://127.0.0.1:8080/") ==
        "hello");
}

TEST_CASE("on a terminal podinit-shell completes, recalls lines and controls jobs") {
  SKIP_UNLESS(is_real_root(), needs_root);
  Container shell = in_bare_root("/podinit-shell env PS1=prompt: sh", {.terminal = true});
  shell.await("prompt:");
  shell.type("basen\t/a/b$((6 * 7))\n");
  shell.await("b42\r\nprompt:");
  shell.type("\033[A\n");
  shell.await("b42\r\nprompt:", 2);
  shell.type("sh -c 'echo job$((1 + 1)); exec sleep 100'\n");
  shell.await("job2");
  shell.type("\032");
  shell.await("Stopped");
  shell.type("kill -KILL %1 && exec sh -c 'exit 7'\n");
  CHECK(shell.finish() == 7);
}
