#include "e2e/images.h"

#include "support/child.h"

namespace e2e {
namespace {

using Words = std::vector<std::string>;

Words sh(const std::string& script) { return {"dash", "-c", script}; }

Words under(Words init, const Words& command) {
  init.insert(init.end(), command.begin(), command.end());
  return init;
}

const Words podinit{"/podinit", "--"};
const Words tini{"tini", "--"};
const Words app{"./app.py", "0.5"};
const Words wrapped = sh("./app.py 0.5; echo ended");
const Words loop = sh("trap 'echo done >result; exit 0' TERM; : >ready; while :; do sleep 600; done");
const Words npm{"npm", "start", "--no-update-notifier"};
const Words helped = sh("./proxy.py & ./app.py 7 --to proxy; echo ended");

std::vector<Image> wrappers() {
  const Fix by_exec{"with exec", "python"};
  return {
      {.name = "python", .command = app, .on_podman = true},
      {.name = "sh-c",
       .command = wrapped,
       .fixes = {by_exec, {"podinit the ENTRYPOINT", "podinit-sh-c"}},
       .on_podman = true},
      {.name = "podinit-sh-c", .command = under(podinit, wrapped), .on_podman = true},
      {.name = "tini", .command = under(tini, app), .on_podman = true},
      {.name = "tini-sh-c",
       .command = under(tini, wrapped),
       .fixes = {{"with exec", "tini"}, {"in place of tini", "podinit-sh-c"}},
       .on_podman = true},
      {.name = "dumb-init-sh-c",
       .command = under({"dumb-init"}, wrapped),
       .fixes = {{"in place of dumb-init", "podinit-sh-c"}}},
      {.name = "stuck-trap",
       .command = sh("trap 'exit 0' TERM; ./app.py 0.5; :"),
       .fixes = {{"exec that program", "python"}}},
      {.name = "loop",
       .command = loop,
       .fixes = {{"with & and wait", "waiting-loop"}, {"podinit the ENTRYPOINT", "podinit-loop"}}},
      {.name = "waiting-loop",
       .command = sh("trap 'echo done >result; exit 0' TERM; : >ready; while :; do sleep 600 & wait; done")},
      {.name = "podinit-loop", .command = under(podinit, loop)},
      {.name = "hasty-trap",
       .command = sh("trap 'exit 0' TERM; ./app.py 0.5 & wait"),
       .fixes = {{"pass the signal on and wait", "patient-trap"}}},
      {.name = "patient-trap", .command = sh("trap 'kill $!; wait' TERM; ./app.py 0.5 & wait; exit 0")},
      {.name = "silent-parent",
       .command = under({"./silent_parent.py"}, app),
       .fixes = {{"pass it on", "patient-trap"}}},
      {.name = "helper", .command = helped, .fixes = {{"PODINIT_HEAD_START", "podinit-helper"}}},
      {.name = "podinit-helper", .command = under(podinit, helped), .changes = {"ENV PODINIT_HEAD_START=60s"}},
      {.name = "foreman",
       .command = {"foreman", "start"},
       .fixes = {{"without foreman", "python"}},
       .ends_by_itself = true},
  };
}

std::vector<Image> handlers() {
  const Fix by_handler{"a handler", "python"};
  const Words crash_behind_trap = sh("trap 'kill $!; wait; exit 0' TERM; node crash.js & wait");
  return {
      {.name = "python-no-handler", .command = {"./job.py", "0"}, .fixes = {by_handler}, .changes = {"USER nobody"}},
      {.name = "tini-no-handler", .command = under(tini, {"./job.py", "0"}), .fixes = {{"a handler", "tini"}}},
      {.name = "node", .command = {"node", "save.js"}, .changes = {"USER nobody"}, .on_podman = true},
      {.name = "node-no-handler", .command = {"node", "bare.js"}, .fixes = {{"a handler", "node"}}},
      {.name = "tini-node-no-handler", .command = under(tini, {"node", "bare.js"}), .fixes = {{"a handler", "node"}}},
      {.name = "node-raising", .command = {"node", "raise.js"}, .fixes = {{"ends with an exit", "node"}}},
      {.name = "npm", .command = npm, .fixes = {{"podinit the ENTRYPOINT", "podinit-npm"}}},
      {.name = "podinit-npm", .command = under(podinit, npm)},
      {.name = "podinit-crash",
       .command = under(podinit, sh("node crash.js; echo ended")),
       .fixes = {{"fix its handler", "node"}},
       .on_podman = true},
      {.name = "idle-handler", .command = {"node", "idle.js"}, .fixes = {{"finish its save", "node"}}, .unseen = true},
      {.name = "crash-behind-trap",
       .command = crash_behind_trap,
       .fixes = {{"finish its save", "node"}},
       .unseen = true},
      {.name = "jvm", .command = {"java", "Hook"}},
      {.name = "jvm-no-hook", .command = {"java", "Job"}, .fixes = {{"finish its save", "jvm"}}, .unseen = true},
      {.name = "supervisord", .command = {"supervisord", "-c", "patient.conf"}},
      {.name = "hasty-supervisord",
       .command = {"supervisord", "-c", "hasty.conf"},
       .fixes = {{"time limit", "supervisord"}},
       .unseen = true},
      {.name = "wrong-stopsignal",
       .command = app,
       .fixes = {{"STOPSIGNAL to SIGTERM", "python"}},
       .changes = {"STOPSIGNAL SIGQUIT"},
       .on_podman = true},
  };
}

std::vector<Image> servers() {
  const std::string no_pid_file = "test ! -e ready";
  const std::string nginx = "nginx -e stderr -c /work/site.conf";
  const Words uwsgi{"uwsgi-core", "--master",  "--socket", ":3031",   "--processes",
                    "2",          "--pidfile", "ready",    "--vacuum"};
  const std::string postgres = "initdb --no-sync -D data >/dev/null && ";
  const std::string serve = "postgres -D data -k /tmp -h 127.0.0.1";
  const std::string takes_clients = "grep -qs ^ready data/postmaster.pid";
  const std::string shut_down = "/usr/lib/postgresql/*/bin/pg_controldata data | grep -q 'state: *shut down$'";
  const Words quit{"STOPSIGNAL SIGQUIT"};
  return {
      {.name = "nginx", .command = sh("exec " + nginx), .changes = quit, .saved = no_pid_file, .on_podman = true},
      {.name = "nginx-sh-c",
       .command = sh(nginx + "; :"),
       .fixes = {{"with exec", "nginx"}, {"--stop-signal outside", "podinit-nginx"}},
       .changes = quit,
       .saved = no_pid_file},
      {.name = "podinit-nginx",
       .command = under({"/podinit", "--stop-signal", "outside", "--"}, sh(nginx + "; :")),
       .changes = quit,
       .saved = no_pid_file},
      {.name = "postgres",
       .command = sh(postgres + "exec " + serve),
       .changes = {"USER nobody", "STOPSIGNAL SIGINT"},
       .ready = takes_clients,
       .saved = shut_down},
      {.name = "postgres-sh-c",
       .command = sh(postgres + serve + "; :"),
       .fixes = {{"with exec", "postgres"}},
       .changes = {"USER nobody"},
       .ready = takes_clients,
       .saved = shut_down},
      {.name = "gunicorn", .command = {"gunicorn", "-c", "hooks.py", "wsgiref.simple_server:demo_app"}},
      {.name = "uwsgi", .command = uwsgi, .fixes = {{"set STOPSIGNAL", "uwsgi-stopsignal"}}, .saved = no_pid_file},
      {.name = "uwsgi-stopsignal", .command = uwsgi, .changes = {"STOPSIGNAL SIGINT"}, .saved = no_pid_file},
  };
}

}  // namespace

std::vector<Image> images() {
  std::vector<Image> all;
  for (const std::vector<Image>& some : {wrappers(), handlers(), servers()}) {
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

void write_image_programs(const std::string& folder) {
  support::must("cp -r $TEST_SOURCE/tests/workloads/programs " + folder + " && cd " + folder +
                " && javac Hook.java Job.java");
  const auto write = [&](const std::string& name, const std::string& text) {
    support::write_file(folder + "/" + name, text);
  };
  const auto node = [&](const std::string& name, const std::string& handler) {
    write(name, "const fs = require('fs'); const save = () => fs.writeFileSync('result', 'done');\n" + handler +
                    ";\nsetInterval(() => {}, 60000); fs.writeFileSync('ready', '');\n");
  };
  node("bare.js", "");
  node("save.js", "process.on('SIGTERM', () => setTimeout(() => { save(); process.exit(0); }, 500))");
  node("raise.js", "process.once('SIGTERM', () => { save(); process.kill(process.pid, 'SIGTERM'); })");
  node("idle.js", "process.on('SIGTERM', () => process.exit(0))");
  node("crash.js", "process.on('SIGTERM', () => db.flush())");
  write("package.json", R"({"scripts": {"start": "node save.js; echo ended"}})");
  write("Procfile", "web: true && ./app.py 7; :\n");
  write("site.conf",
        "user nobody; daemon off; pid /work/ready; events {} http { access_log off; server { return 200; } }");
  write("hooks.py", "import job\npost_worker_init = lambda _: job.announce()\non_exit = lambda _: job.save()\n");
  const std::string supervised =
      "[supervisord]\nnodaemon=true\nuser=root\n[program:app]\ncommand=./app.py 3\nstartsecs=0\n";
  write("patient.conf", supervised + "stopwaitsecs=60\n");
  write("hasty.conf", supervised + "stopwaitsecs=0\n");
}

}  // namespace e2e
