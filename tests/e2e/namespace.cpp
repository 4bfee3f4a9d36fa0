#include "e2e/namespace.h"

#include <filesystem>
#include <map>
#include <utility>

namespace e2e {
namespace {

using namespace support;
namespace fs = std::filesystem;

fs::path plugin_folder() { return fs::path(podinit_path()).parent_path().parent_path() / "plugin"; }

// The stand-ins hide the machine's own tools, which would ask a registry or the machine's Docker.
void install_plugin() {
  const fs::path built = fs::path(std::getenv("TEST_BINARY")).parent_path();
  fs::create_directories(plugin_folder() / "no-docker");
  for (const char* name : {"kubectl-podinit", "podinit", "podinit-tls", "podinit-shell"}) {
    REQUIRE_MESSAGE(fs::exists(built / name), "this test needs ", std::string(name), "; run scripts/build");
    fs::copy(built / name, plugin_folder(), fs::copy_options::overwrite_existing);
  }
  for (const char* name : {"crane", "skopeo", "no-docker/docker"}) {
    write_file(plugin_folder() / name, "#!/bin/sh\nexit 1\n", 0755);
  }
}

void stock_images() {
  const std::string print = R"("[%s]\\n")";
  const std::map<std::string, std::string> images{
      {"migrate:1", "USER 1000\nENTRYPOINT [\"/bin/cat\"]\nCMD [\"/data/orders.conf\"]"},
      {"entrypoint:1", R"(ENTRYPOINT ["/bin/printf", )" + print + R"x(, "$$ $(NAME)", "", "it's \"so\""])x"},
      {"cmd:1", R"(CMD ["/bin/printf", )" + print + R"(, "from cmd"])"},
      {"both:1", R"(ENTRYPOINT ["/bin/printf", )" + print + ", \"from entrypoint\"]\nCMD [\"from cmd\"]"},
      {"relative:1", "WORKDIR /bin\nCMD [\"./printf\", " + print + R"(, "relative"])"},
      {"path:1", R"(ENTRYPOINT ["printf", )" + print + R"(, "on PATH"])"},
  };
  must("mkdir -p root/bin && cd root/bin && cp /bin/busybox cat && ln cat printf && ln cat sleep");
  import_root("docker", "no-shell:1", "WORKDIR /");
  std::string tags = "no-shell:1";
  for (const auto& [tag, instructions] : images) {
    must("echo FROM no-shell:1 | cat - /dev/fd/3 3<<'END' | docker build -t " + tag + " -\n" + instructions + "\nEND");
    tags += " " + tag;
  }
  load_into_cluster(tags);
}

void need_plugin() {
  need_cluster();
  static bool ready = false;
  if (ready) return;
  install_plugin();
  stock_images();
  ready = true;
}

Child start_client(const std::string& command, const Setup& setup) {
  Child child("exec " + command, setup);
  if (!setup.terminal) child.close_input();
  return child;
}

}  // namespace

Namespace::Namespace(std::string name) : name_(std::move(name)) {
  need_plugin();
  must("kubectl create namespace " + name_);
  eventually("pods are admitted", [&] { return run(kubectl("get sa/default cm/kube-root-ca.crt")).status == 0; });
}

Namespace::~Namespace() { succeeds("kubectl delete namespace " + name_ + " --wait=false >/dev/null"); }

std::string Namespace::kubectl(const std::string& rest) const { return "kubectl -n " + name_ + " " + rest; }

std::string Namespace::plugin(const std::string& command, const std::string& rest) const {
  return plugin_with_no_tools() + " " + command + " -n " + name_ + " " + rest;
}

Child Namespace::debug(const std::string& rest, const Setup& setup) const {
  return start_client(plugin("debug", rest), setup);
}

Child Namespace::attach(const std::string& rest, const Setup& setup) const {
  return start_client(plugin("attach", rest), setup);
}

void Namespace::apply(const std::string& manifests) const {
  must(kubectl("apply -f - <<'END'\n" + manifests + "\nEND"));
}

void Namespace::add_pod(const std::string& name, const std::string& spec) const {
  apply("apiVersion: v1\nkind: Pod\nmetadata: {name: " + name + ", labels: {app: " + name + "}}\nspec: {" + spec + "}");
}

void Namespace::apply_file(const std::string& file) const {
  must(kubectl("apply -f \"$TEST_SOURCE\"/tests/e2e/manifests/" + file));
}

std::string Namespace::add_claim(const std::string& name) const {
  const std::string volume = name_ + "-" + name;
  std::string folder = must(lab("kube-lab") + " volume " + volume);
  apply("apiVersion: v1\nkind: PersistentVolume\nmetadata: {name: " + volume +
        "}\nspec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: " + folder +
        "}, claimRef: {namespace: " + name_ + ", name: " + name + "}}");
  apply("apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: " + name +
        "}\nspec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, volumeName: " + volume + "}");
  await("pvc/" + name, "{.status.phase}", "Bound");
  return folder;
}

void Namespace::allow_guest(const std::string& verbs, const std::string& resource) const {
  static int roles = 0;
  const std::string role = "guest-" + std::to_string(++roles);
  must(kubectl("create role " + role + " --verb " + verbs + " --resource " + resource));
  must(kubectl("create rolebinding " + role + " --user guest --role " + role));
  const std::size_t slash = resource.find('/');
  const std::string what =
      resource.substr(0, slash) + (slash == std::string::npos ? "" : " --subresource " + resource.substr(slash + 1));
  eventually("the role applies", [&] {
    return run(kubectl("--context guest auth can-i " + verbs.substr(0, verbs.find(',')) + " " + what)).status == 0;
  });
}

void Namespace::restrict() const {
  must("kubectl label namespace " + name_ + " pod-security.kubernetes.io/enforce=restricted");
  eventually("a pod that could be root is refused", [&] {
    return has(run(kubectl("run root --image busybox:1.35 --dry-run=server")).output, "violates PodSecurity");
  });
}

std::string Namespace::get(const std::string& objects, const std::string& jsonpath) const {
  return must(kubectl("get " + objects + " -o " + shell_quote("jsonpath=" + jsonpath)));
}

void Namespace::await(const std::string& objects, const std::string& jsonpath, const std::string& part) const {
  eventually(jsonpath + " of " + objects + " has " + part, [&] { return has(get(objects, jsonpath), part); });
}

std::string Namespace::await_log(const std::string& source, const std::string& text, int times) const {
  std::string seen;
  INFO("the log: ", seen);
  eventually("the log of " + source + " says " + text, [&] {
    const Outcome log = run(kubectl("logs " + source));
    seen = log.output;
    return log.status == 0 && occurrences(log.output, text) >= times;
  });
  return seen;
}

std::string Namespace::copy_of(const std::string& original) const {
  return must(kubectl("get pods -l podinit/debug -o name | grep -Ex 'pod/" + original + "-debug-.{5}' | tr -d '\\n'"));
}

std::string Namespace::leftovers() const {
  return must(kubectl("get pods,configmaps --show-labels >all && sed -n '/-debug-\\|podinit.debug/p' all"));
}

std::string web_deployment(const std::string& pod_spec) {
  return R"(
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:)" +
         pod_spec;
}

std::string plugin_with_docker() { return "env PATH=" + plugin_folder().string() + ":\"$PATH\" kubectl podinit"; }

std::string plugin_with_no_tools() {
  const std::string folder = plugin_folder();
  return "env PATH=" + folder + "/no-docker:" + folder + ":\"$PATH\" kubectl podinit";
}

std::string plugin_path() { return plugin_folder() / "kubectl-podinit"; }

void await_prompt(Child& terminal) {
  eventually("the shell prompts", [&] {
    REQUIRE_MESSAGE(terminal.alive(), terminal.output());
    const std::string& output = terminal.output();
    const std::string last = output.substr(output.rfind('\n') + 1);
    return has(last, "$ ") || has(last, "# ");
  });
}

std::string ask(Child& terminal, const std::string& line) {
  const int answered = terminal.count("<answered>");
  const std::size_t start = terminal.output().size();
  terminal.type(line + "; echo '<'answered'>'\r");
  terminal.await("<answered>", answered + 1);
  await_prompt(terminal);
  return terminal.output().substr(start);
}

}  // namespace e2e
