// What the tests of --wait-for share. Every server listens on the container's own loopback.
#pragma once

#include "process/outcomes.h"

namespace support {

// Starts a wait with `echo ran` behind it, and returns once the log gives `reason`.
inline Container start_waiting(const std::string& options, const std::string& reason, const std::string& first = "") {
  Container container("podinit --wait-for " + options + " echo ran", {}, first);
  container.await(reason);
  CHECK_LACKS(container.output(), "ran\n");
  return container;
}

inline void check_ran(Container& container) {
  CHECK(container.finish() == 0);
  CHECK_HAS(container.output(), "ran\n");
}

// Runs `mend` in the container, and expects the command to start.
inline void check_runs_after(Container& container, const std::string& mend) {
  const Child session = container.enter(mend);
  check_ran(container);
}

// Expects a target that is up to start the command with no word from podinit.
inline void check_answers(const std::string& target, const std::string& first = "") {
  CAPTURE(target);
  CHECK(output_of("podinit --wait-timeout 20 --wait-for " + shell_quote(target) + " echo ran", first) == "ran\n");
}

// Shell code that starts nginx with these lines as its server, and returns once it listens.
inline std::string nginx(const std::string& server) {
  std::string paths;
  for (const std::string kind : {"client_body", "proxy", "fastcgi", "uwsgi", "scgi"}) paths += kind + "_temp_path .;";
  write_file("nginx.conf", "user root; master_process off; pid nginx.pid; events {} http { access_log off; " + paths +
                               " server { " + server + " } }");
  return "nginx -p . -c nginx.conf -e nginx.log";
}

}  // namespace support
