#include "workloads/workload.h"

#include "support/child.h"

namespace workloads {
namespace {

constexpr const char* no_head_start_limit = "PODINIT_HEAD_START=never";
constexpr const char* gunicorn = "gunicorn --bind 127.0.0.1:8080 --workers 2 --timeout 600 web";
constexpr const char* java = "java -XX:-UsePerfData -cp .. Hook";  // the data is filed in /tmp, by pid
constexpr const char* javac = "javac -d . $TEST_SOURCE/tests/workloads/programs/Hook.java";
constexpr const char* nginx = "nginx -e stderr -p $PWD -c nginx.conf";
constexpr const char* large_file = "truncate -s 32M large";  // more than the sockets can buffer

std::string bash(const std::string& script) { return "bash -c " + support::shell_quote(script); }

// With no trap and no exec.
std::string behind_script(const std::string& command) { return bash(command + "; echo ended"); }

std::string celery(int task_seconds) {
  return "env TASK_SECONDS=" + std::to_string(task_seconds) + " celery -A tasks worker --concurrency 2";
}

std::string get(const std::string& path) { return "curl -fsS --noproxy '*' -o result http://127.0.0.1:8080" + path; }

Workload npm_start(const std::string& script) {
  const std::string package = R"({"scripts": {"start": ")" + script + R"("}})";
  return {.name = "`npm start`, which runs `" + script + "`",
          .command = bash("cp ../package.json . && exec npm start --no-update-notifier"),
          .tools = {"node", "npm"},
          .prepare = "echo " + support::shell_quote(package) + " >package.json"};
}

}  // namespace

std::vector<Workload> catalogue() {
  return {
      {.name = "Celery, 2 s task", .command = celery(2), .tools = {"celery"}},
      {.name = "Celery behind a script, 2 s task", .command = behind_script(celery(2)), .tools = {"celery"}},
      {.name = "ProcessPoolExecutor, 2 s job", .command = "./pool.py"},
      {.name = "gunicorn, 2 s request", .command = gunicorn, .tools = {"gunicorn", "curl"}, .client = get("/inline/2")},
      {.name = "gunicorn, 2 s request that runs a subprocess",
       .command = gunicorn,
       .tools = {"gunicorn", "curl"},
       .client = get("/subprocess/2")},
      npm_start("node once.js"),
      npm_start("exec node once.js"),
      {.name = "JVM with a shutdown hook", .command = java, .tools = {"java", "javac"}, .prepare = javac},
      {.name = "JVM behind a script", .command = behind_script(java), .tools = {"java", "javac"}, .prepare = javac},
      {.name = "supervisord, whose app saves through its proxy",
       .command = "supervisord -c $PWD/supervisord.conf",
       .tools = {"supervisord"}},
      {.name = "nginx with a download, `STOPSIGNAL SIGQUIT`",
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

      {.name = "trap that forwards, to an app that a second SIGTERM kills",
       .command = "./forward.sh ./app.py 1 --once"},
      {.name = "trap that asks its server to drain, as Selenium's", .command = "./drain.sh", .tools = {"curl"}},
      {.name = "trap that waits for a 2 s job, as a CI runner's", .command = "./runner.sh 2"},
      {.name = "trap that cleans up, around a loop of `sleep 60`",
       .command = bash("trap 'echo done >result; exit' TERM; while :; do : >ready; sleep 60; done")},
      {.name = "trap that does not forward, around an app", .command = bash("trap 'echo bye' TERM; ./app.py 1; :")},
      {.name = "trap that only sets a flag, around a loop of 2 s jobs",
       .command = bash("trap 'stop=1' TERM; until [[ $stop ]]; do ./job.py 2; done"),
       .mend = "PODINIT_SIGNAL_TO=child"},

      {.name = "`proxy & exec app`", .command = bash("./proxy.py & exec ./app.py 1 --to proxy")},
      {.name = "`app \\| tee log`", .command = bash("./app.py 1 --to stdout | tee result")},
      {.name = "`exec app > >(tee log)`", .command = bash("exec ./app.py 1 --to stdout > >(tee result)")},
      {.name = "`su -c app`", .command = "su nobody -s /bin/sh -c './app.py 1'", .tools = {"su"}},
      {.name = "`runuser -u nobody app`", .command = "runuser -u nobody ./app.py 1", .tools = {"runuser"}},
      // The kernel drops a signal for which PID 1 has no handler, so with no init this job runs on.
      {.name = "batch job with no handler, 2 s from its end", .command = "./job.py 2", .mend = "PODINIT_STOP_DELAY=9s"},

      // These need longer than the head start.
      {.name = "app behind a script, 7 s save", .command = behind_script("./app.py 7")},
      {.name = "`timeout 600 app` behind a script, 7 s save", .command = behind_script("timeout 600 ./app.py 7")},
      {.name = "gunicorn, 7 s request", .command = gunicorn, .tools = {"gunicorn", "curl"}, .client = get("/inline/7")},
      {.name = "Celery, 7 s task", .command = celery(7), .tools = {"celery"}, .mend = no_head_start_limit},
      {.name = "trap that waits for a 7 s job, as a CI runner's",
       .command = "./runner.sh 7",
       .mend = no_head_start_limit},
  };
}

}  // namespace workloads
