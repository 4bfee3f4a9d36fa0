// kubectl podinit debug, with no option, on a pod whose PostgreSQL and Redis are taking writes.
#include <map>

#include "e2e/copies.h"
#include "e2e/servers.h"

using namespace support;
using namespace e2e;

namespace {

enum class Ending { exit, ctrl_c, sigkill };

const std::string row_committed = "INSERT 0 1\n";
const std::string key_committed = "OK\n";  // the answer to SAVE

std::string in_database(const Namespace& space, const std::string& command) {
  return space.kubectl("exec db-0 -c exporter -- " + command);
}

void await_database(const Namespace& space) {
  space.await("pods", R"({.items[?(@.metadata.name=="db-0")].status.conditions[?(@.type=="Ready")].status})", "True");
}

// A server answers from its memory, and a clean stop writes that out. Only a crash shows what is on the volume.
void crash_and_recover(const Namespace& space) {
  must(in_database(space, "/usr/bin/redis-cli shutdown nosave"));
  // The container may end before kubectl has the answer.
  run(space.kubectl("exec db-0 -c postgres -- kill -QUIT 1"));
  space.await("pod/db-0", "{.status.containerStatuses[*].restartCount}", "0 1 1");
  eventually("both servers answer", [&] { return run(in_database(space, "database ready")).status == 0; });
}

void check_harmless(const Namespace& space, const std::string& container, const std::string& output) {
  const std::string copy = copy_named_in(output);
  CHECK(containers_of(space, copy) == container);
  CHECK_LACKS(run(space.kubectl("logs --all-containers --ignore-errors " + copy)).output, "has started");
  const std::size_t failed_write = output.find("stray: Read-only file system");
  CHECK_MESSAGE(failed_write != std::string::npos, output);
  const std::string banner = output.substr(0, failed_write);
  CHECK_HAS(banner, "read-only");
  CHECK_HAS(banner, "--writable");
}

// Ctrl-C at a prompt is the shell's, so the sessions that it is to end run a script.
void debug_every_container(const Namespace& space, Ending ending, const std::function<void()>& meanwhile) {
  const std::string attempt = "true >/data/stray; echo tried $((6 * 7))";
  const std::string script = ending == Ending::ctrl_c ? " --exec " + shell_quote(attempt + "; sleep 1000") : "";
  std::map<std::string, Child> sessions;
  for (const std::string container : {"migrate", "postgres", "redis", "exporter"}) {
    sessions.emplace(container, space.debug("db-0 -c " + container + script, {.terminal = true}));
  }
  for (auto& [container, terminal] : sessions) {
    const std::string held = container;
    INFO("the held container: ", held);
    take_defaults_until(terminal, script.empty() ? "podinit ctl status" : "tried 42");
    if (script.empty()) {
      await_prompt(terminal);
      ask(terminal, attempt);
    }
    check_harmless(space, container, terminal.output());
  }
  meanwhile();
  for (auto& [container, terminal] : sessions) {
    switch (ending) {
      case Ending::exit: terminal.type("exit 0\r"); break;
      case Ending::ctrl_c: terminal.type("\x03"); break;
      case Ending::sigkill: REQUIRE(kill(-terminal.pid(), SIGKILL) == 0); break;
    }
  }
  const std::map<Ending, int> statuses{
      {Ending::exit, 0}, {Ending::ctrl_c, 128 + SIGINT}, {Ending::sigkill, 128 + SIGKILL}};
  for (auto& session : sessions) CHECK_MESSAGE(session.second.finish() == statuses.at(ending), session.second.output());
  eventually("nothing is left", [&] { return space.leftovers().empty(); });
}

void check_writable_asks_first(const Namespace& space) {
  const std::string arguments = "db-0 -c postgres --one-container --writable --exec 'podinit ctl continue; sleep 5'";
  Child unattended = space.debug(arguments);
  Child declined = space.debug(arguments, {.terminal = true});
  CHECK(unattended.finish() == 125);
  CHECK_HAS(unattended.output(), "--yes");
  declined.await(question);
  CHECK(space.leftovers() == "");
  declined.type("\r");
  CHECK(declined.finish() == 125);
  Child agreed = space.debug("db-0 -c postgres --one-container --writable --exec 'test -w /data'", {.terminal = true});
  agreed.await(question);
  agreed.type("y\r");
  CHECK_MESSAGE(agreed.finish() == 0, agreed.output());
  eventually("nothing is left", [&] { return space.leftovers().empty(); });
}

}  // namespace

TEST_CASE("debug of each container of a database under load loses nothing, however the session ends") {
  const Namespace space("database");
  add_database_image();
  const std::string volume = space.add_claim("data-db-0");
  space.apply_file("database.yaml");
  await_database(space);
  const std::string starts = read_file(volume + "/starts");
  REQUIRE(occurrences(starts, "\n") == 4);

  Child rows("exec " + in_database(space, "database write-rows"));
  Child keys("exec " + in_database(space, "database write-keys"));
  const auto await_more_writes = [&] {
    rows.await(row_committed, rows.count(row_committed) + 10);
    keys.await(key_committed, keys.count(key_committed) + 10);
  };
  await_more_writes();
  check_writable_asks_first(space);
  for (const Ending ending : {Ending::exit, Ending::ctrl_c, Ending::sigkill}) {
    debug_every_container(space, ending, await_more_writes);
    CHECK(read_file(volume + "/starts") == starts);
    await_more_writes();
  }
  // Later writes can cover up what a second server leaves as it stops, so none follow these sessions.
  int committed_rows = 0;
  int committed_keys = 0;
  debug_every_container(space, Ending::exit, [&] {
    await_more_writes();
    must(in_database(space, "touch /tmp/enough"));
    committed_rows = occurrences(output_of(rows), row_committed);
    committed_keys = occurrences(output_of(keys), key_committed);
  });
  CHECK(read_file(volume + "/starts") == starts);
  CHECK(space.get("pod/db-0", "{.status.containerStatuses[*].restartCount}") == "0 0 0");
  CHECK(run("test -e " + volume + "/stray").status == 1);

  crash_and_recover(space);
  CHECK(std::stoi(must(in_database(space, "database count-rows"))) == committed_rows);
  CHECK(std::stoi(must(in_database(space, "database count-keys"))) == committed_keys);
}
