// packaging/podinit.bash, at the prompt of a real bash.
#include "process/scene.h"

using namespace support;

TEST_CASE("Tab completes options, their values, ctl's verbs and the command" * doctest::test_suite("completion")) {
  write_file("profile.json", "");
  write_file("rc",
             "PS1='prompt> '; . /usr/share/bash-completion/bash_completion; . $TEST_SOURCE/packaging/podinit.bash\n");
  Container shell("env TERM=dumb HISTFILE= bash --rcfile rc -i", on_terminal);
  shell.await("prompt> ");
  int lines = 0;
  for (const auto& [typed, completed] : {
           std::pair<std::string, std::string>{"--stop-d", "--stop-delay"},
           {"--test-s", "--test-stop"},
           {"--test-stop 5s sha256s", "--test-stop 5s sha256sum"},
           {"--http-h", "--http-header"},
           {"ctl ru", "ctl run"},
           {"--prob", "--probe"},
           {"--signal-to au", "--signal-to auto"},
           {"--hold=fa", "--hold=failure"},
           {"--stop-signal QU", "--stop-signal QUIT"},
           {"--seccomp prof", "--seccomp profile.json"},
           {"--user roo", "--user root"},
           {"ctl ret", "ctl retry"},
           {"ctl status --j", "ctl status --json"},
           {"ctl shell -- sha256s", "ctl shell -- sha256sum"},
           {"-v -e 3 sha256s", "-v -e 3 sha256sum"},
           {"--grace=5 --wait-for db:80 -- sha256s", "--grace=5 --wait-for db:80 -- sha256sum"},
           {"-- cat prof", "-- cat profile.json"},
       }) {
    // Ctrl-A and Ctrl-E then wrap the line in an echo.
    shell.type("podinit " + typed + "\t\001echo =\005 =\n");
    shell.await("=\r\nprompt> ", ++lines);
    CHECK_HAS(shell.output(), "\n=podinit " + completed + " =");
  }
}
