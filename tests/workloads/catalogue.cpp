// A job or a save needs 7 s, which outlasts every timer in podinit, unless its row gives another time.
#include "workloads/workload.h"

#include "support/child.h"

namespace workloads {
namespace {

constexpr const char* celery = "env TASK_SECONDS=7 celery -A tasks worker --concurrency 2";
constexpr const char* gunicorn = "gunicorn --bind 127.0.0.1:8080 --workers 2 --timeout 600 web";
constexpr const char* java = "java -XX:-UsePerfData -cp .. Hook";  // the data is filed in /tmp, by pid
constexpr const char* javac = "javac -d . $TEST_SOURCE/tests/workloads/programs/Hook.java";
constexpr const char* nginx = "nginx -e stderr -p $PWD -c nginx.conf";
constexpr const char* large_file = "truncate -s 32M large";  // more than the sockets can buffer
// Debian puts the version into these paths.
constexpr const char* any_php_fpm = "/usr/sbin/php-fpm[0-9]*";
constexpr const char* any_postgres = "/usr/lib/postgresql/*/bin/postgres";

std::string script_of(const std::string& shell, const std::string& text) {
  return shell + " -c " + support::shell_quote(text);
}

std::string bash(const std::string& script) { return script_of("bash", script); }

// With no trap and no exec.
std::string behind_script(const std::string& command) { return bash(command + "; echo ended"); }

std::string newest(const std::string& glob) { return "$(ls -v " + glob + " | tail -n 1)"; }

std::string get(const std::string& path) { return "curl -fsS --noproxy '*' -o result http://127.0.0.1:8080" + path; }

std::string with_postgres(const std::string& command) {
  return "env PATH=\"$(dirname " + newest(any_postgres) + "):$PATH\" PGDATA=$PWD/data PGHOST=$PWD " + command;
}

Workload npm_start(const std::string& script) {
  const std::string package = R"({"scripts": {"start": ")" + script + R"("}})";
  return {.name = "`npm start`, which runs `" + script + "`",
          .command = bash("cp ../package.json . && exec npm start --no-update-notifier"),
          .tools = {"node", "npm"},
          .prepare = "echo " + support::shell_quote(package) + " >package.json"};
}

Workload php_fpm(bool names_stop_signal = true) {
  return {.name = std::string("php-fpm, 7 s request that runs a subprocess, ") +
                  (names_stop_signal ? "`STOPSIGNAL SIGQUIT`" : "SIGQUIT with no `--stop-signal`"),
          .command = newest(any_php_fpm) + " --no-php-ini --prefix $PWD --fpm-config php-fpm.conf",
          .tools = {any_php_fpm, "cgi-fcgi"},
          .client = bash("env -i REQUEST_METHOD=GET SCRIPT_FILENAME=$PWD/slow.php "
                         "cgi-fcgi -bind -connect 127.0.0.1:8080 </dev/null | tail -n 1 >result"),
          .stop_signal = SIGQUIT,
          .names_stop_signal = names_stop_signal};
}

Workload httpd() {
  return {.name = "Apache httpd, 7 s request, `STOPSIGNAL SIGWINCH`",
          .command = "apache2 -d $PWD -f httpd.conf -DFOREGROUND",
          .tools = {"apache2", "curl"},
          .client = get("/slow.cgi"),
          .stop_signal = SIGWINCH};
}

Workload behind_script(const std::string& name, Workload workload) {
  workload.name = name;
  workload.command = behind_script(workload.command);
  return workload;
}

Workload beside_redis(const std::string& name, const std::string& app, Expected expected = Expected::done) {
  return {.name = name,
          .command = bash("redis-server --bind 127.0.0.1 --port 8080 & " + app),
          .tools = {"redis-server"},
          .inspect = "grep -q saved-work dump.rdb",
          .expected = expected};
}

// bash forgets a SIGINT that its foreground command survives, and goes on to start the server.
Workload postgres_first_run(const std::string& when) {
  return {.name = "PostgreSQL, " + when + " in a first-run script with 7 s to go, `STOPSIGNAL SIGINT`",
          .command = with_postgres("./postgres-first-run.sh " + when),
          .tools = {any_postgres},
          .inspect = with_postgres("./postgres-has-table.sh orders"),
          .stop_signal = SIGINT,
          .expected = Expected::done_then_killed};
}

std::vector<Workload> workers_and_runtimes() {
  return {
      {.name = "Celery, 7 s task", .command = celery, .tools = {"celery"}},
      {.name = "Celery behind a script, 7 s task", .command = behind_script(celery), .tools = {"celery"}},
      {.name = "ProcessPoolExecutor, 7 s job", .command = "./pool.py"},
      {.name = "ProcessPoolExecutor whose parent ignores SIGTERM", .command = "./pool.py ignore"},
      npm_start("node once.js"),
      npm_start("exec node once.js"),
      {.name = "JVM with a 7 s shutdown hook", .command = java, .tools = {"java", "javac"}, .prepare = javac},
      {.name = "JVM behind a script", .command = behind_script(java), .tools = {"java", "javac"}, .prepare = javac},
      {.name = "supervisord, whose app saves through its proxy",
       .command = "supervisord -c $PWD/supervisord.conf",
       .tools = {"supervisord"}},
  };
}

std::vector<Workload> web_servers() {
  return {
      {.name = "gunicorn, 7 s request", .command = gunicorn, .tools = {"gunicorn", "curl"}, .client = get("/inline/7")},
      {.name = "gunicorn, 7 s request that runs a subprocess",
       .command = gunicorn,
       .tools = {"gunicorn", "curl"},
       .client = get("/subprocess/7")},
      php_fpm(),
      php_fpm(false),
      behind_script("php-fpm behind a script, `STOPSIGNAL SIGQUIT`", php_fpm()),
      httpd(),
      behind_script("Apache httpd behind a script, `STOPSIGNAL SIGWINCH`", httpd()),
      {.name = "nginx, 7 s download, `STOPSIGNAL SIGQUIT`",
       .command = nginx,
       .tools = {"nginx"},
       .prepare = large_file,
       .client = "./download.py",
       .stop_signal = SIGQUIT},
      {.name = "nginx behind a trap that sends it SIGQUIT",
       .command = std::string("./quit-nginx.sh ") + nginx,
       .tools = {"nginx"},
       .prepare = large_file,
       .client = "./download.py"},
  };
}

std::vector<Workload> databases() {
  return {
      beside_redis("`redis-server & exec app`, 7 s save into Redis", "exec ./app.py 7 --to redis"),
      // A dead script's background jobs wait for its foreground command only until the head start ends.
      beside_redis("`redis-server & app`, 1 s save into Redis", "./app.py 1 --to redis; :"),
      beside_redis("`redis-server & app`, 7 s save into Redis", "./app.py 7 --to redis; :", Expected::lost_by_all),
      postgres_first_run("early"),
      postgres_first_run("late"),
      {.name = "`psql <<END` beside another user's PostgreSQL, which is to shut down cleanly",
       .command = with_postgres("./postgres-and-psql.sh"),
       .tools = {any_postgres},
       .inspect = with_postgres(bash("pg_controldata | grep 'cluster state: *shut down$'"))},
  };
}

std::vector<Workload> scripts_with_traps() {
  return {
      {.name = "trap that forwards and waits, 7 s save", .command = "./forward.sh ./app.py 7"},
      // The app's second SIGTERM is held back only until the head start ends, unless it has dropped its handler.
      {.name = "trap that forwards and exits, 1 s save",
       .command = bash("trap 'kill $!; exit' TERM; ./app.py 1 & wait")},
      {.name = "trap that forwards and exits, 7 s save with the handler dropped",
       .command = bash("trap 'kill $!; exit' TERM; ./app.py 7 --second kills & wait")},
      {.name = "trap that forwards and exits, 7 s save that a second SIGTERM spoils",
       .command = bash("trap 'kill $!; exit' TERM; ./app.py 7 & wait"),
       .expected = Expected::lost_by_all},
      {.name = "trap that only exits, 7 s save", .command = bash("trap exit TERM; ./app.py 7 & wait")},
      {.name = "trap that only waits, 7 s job", .command = bash("trap wait TERM; ./job.py 7 & wait")},
      {.name = "trap that asks its server to drain, as Selenium's, 7 s session",
       .command = "./drain.sh",
       .tools = {"curl"}},
      {.name = "trap that polls until a 7 s job is over, as a CI runner's", .command = "./runner.sh 7"},
      {.name = "trap that sets a flag, around a loop of 7 s jobs",
       .command = bash("trap 'stop=1' TERM; until [[ $stop ]]; do ./job.py 7; done")},
      {.name = "trap that sets a flag, around a loop of `sleep 1` under `set -e`, then a clean-up",
       .command = bash("set -e; trap 'stop=1' TERM; until [[ $stop ]]; do sleep 1; done; echo done >result"),
       .ready_process = "sleep"},
      {.name = "trap that cleans up, around a loop of `sleep 60`",
       .command = bash("trap 'echo done >result; exit' TERM; while :; do sleep 60; done"),
       .ready_process = "sleep"},
      {.name = "trap that is stuck behind a server, 7 s save",
       .command = bash("trap exit TERM; ./app.py 7 --listen; :")},
  };
}

Workload pg_dump(const std::string& name, const std::string& shell, const std::string& trap) {
  return {.name = "pg_dump " + name,
          .command = "./with-database.sh " +
                     script_of(shell, trap + "; pg_dump | ./slow_link.py 8 | gzip >new && mv new latest"),
          .tools = {any_postgres},
          .inspect = "./dump-is-whole.sh"};
}

Workload rsync(const std::string& name, const std::string& shell, const std::string& trap) {
  return {.name = "rsync " + name,
          .command = script_of(shell, trap + "; rsync --bwlimit 100 ../source copy; exit $?"),
          .tools = {"rsync"},
          .prepare = "head -c 800K /dev/urandom >source",
          .ready_process = "rsync",
          .inspect = "cmp ../source copy"};
}

// Each job has a handler for SIGTERM, or runs a program that has. The shells take turns.
std::vector<Workload> jobs_behind_traps() {
  const std::string ignoring = "trap '' TERM";
  const std::string cleaning = "trap 'rm -f lock' TERM";
  const auto acknowledging = [](const std::string& job) {
    return "trap 'stop=1' TERM; until [ $stop ]; do " + job + "; cp output result; done";
  };
  return {
      pg_dump("behind `trap '' TERM`", "dash", ignoring),
      pg_dump("behind a trap that cleans up", "bash", cleaning),
      rsync("behind `trap '' TERM`", "bash", ignoring),
      rsync("behind a trap that cleans up", "busybox ash", cleaning),
      {.name = "`tar -czf` behind a trap that cleans up",
       .command = script_of(
           "dash", cleaning + "; tar -czf copy --checkpoint=1 --checkpoint-action=sleep=1 -C .. source; exit $?"),
       .prepare = "head -c 70K /dev/urandom >source",
       .ready_process = "gzip",
       .inspect = "tar -dzf copy -C .."},
      {.name = "make behind a trap that cleans up",
       .command = script_of("busybox ash", cleaning + "; make -f ../Makefile; exit $?"),
       .tools = {"make"},
       .prepare = "echo 'result:; ./job.py 7' >Makefile"},
      {.name = "Node behind `trap '' TERM`",
       .command = script_of("busybox ash", ignoring + "; node job.js; cp output result"),
       .tools = {"node"}},
      {.name = "Node in a loop whose trap sets a flag",
       .command = script_of("dash", acknowledging("node job.js")),
       .tools = {"node"}},
      {.name = "JVM in a loop whose trap sets a flag",
       .command = script_of("bash", acknowledging("java -XX:-UsePerfData -cp .. Job")),
       .tools = {"java", "javac"},
       .prepare = "javac -d . $TEST_SOURCE/tests/workloads/programs/Job.java"},
  };
}

std::vector<Workload> wrappers_and_pipes() {
  return {
      {.name = "app behind a script, 7 s save", .command = behind_script("./app.py 7")},
      // timeout forwards a signal twice.
      {.name = "`timeout 600 app` behind a script", .command = behind_script("timeout 600 ./app.py 7 --second passes")},
      {.name = "`proxy & exec app`", .command = bash("./proxy.py & exec ./app.py 7 --to proxy")},
      {.name = "`setsid -f app; tail -f /dev/null`",
       .command = behind_script("setsid -f ./app.py 7; tail -f /dev/null")},
      {.name = "`app \\| tee log`", .command = bash("./app.py 7 --to stdout | tee result")},
      {.name = "`app \\| tee log`, as another user",
       .command = "setpriv --reuid nobody --regid nogroup --clear-groups sh -c './app.py 7 --to stdout | tee result'"},
      {.name = "`exec app > >(tee log)`", .command = bash("exec ./app.py 7 --to stdout > >(tee result)")},
      // Both kill their child 2 s after SIGTERM. That of su is a shell.
      {.name = "`su -c app`", .command = "su nobody -s /bin/sh -c './app.py 7; :'", .tools = {"su"}},
      {.name = "`runuser -u nobody app`, 1 s save", .command = "runuser -u nobody ./app.py 1", .tools = {"runuser"}},
  };
}

std::vector<Workload> the_price() {
  return {
      {.name = "a parent that catches SIGTERM and never passes it on",
       .command = "./silent_parent.py ./app.py 7",
       .expected = Expected::price_waits},
      {.name = "behind a trap, a job that outlasts the grace period",
       .command = bash("trap exit TERM; ./job.py 600; :"),
       .expected = Expected::price_waits},
      {.name = "behind a trap, an app with no port",
       .command = bash("trap exit TERM; ./app.py 7; :"),
       .expected = Expected::price_waits},
      {.name = "behind a trap that cleans up, a server on a Unix socket alone",
       .command = bash("trap 'echo done >result; exit' TERM; ./unix_server.py; :"),
       .expected = Expected::price_waits},
      {.name = "behind a trap, a 7 s job that listens on a fixed port",
       .command = bash("trap exit TERM; ./job_with_port.py 7; :"),
       .expected = Expected::price_cut_short},
      {.name = "behind a trap, a job that is only `sleep 8`",
       .command = bash("trap 'stop=1' TERM; sleep 8 && echo done >result"),
       .ready_process = "sleep",
       .expected = Expected::price_cut_short},
      // The kernel drops a signal for which PID 1 has no handler, so with no init this job runs on.
      {.name = "a 7 s job with no handler, as the command",
       .command = "./job.py 7",
       .expected = Expected::price_cut_short},
  };
}

}  // namespace

std::vector<Workload> catalogue() {
  std::vector<Workload> all;
  for (const std::vector<Workload>& kind : {workers_and_runtimes(), web_servers(), databases(), scripts_with_traps(),
                                            jobs_behind_traps(), wrappers_and_pipes(), the_price()}) {
    all.insert(all.end(), kind.begin(), kind.end());
  }
  return all;
}

}  // namespace workloads
