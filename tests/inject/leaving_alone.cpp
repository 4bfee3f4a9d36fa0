// What inject must not touch, and what only looks so.
#include "inject/injecting.h"

using namespace support;
using namespace injecting;

namespace {

void check_left_alone(const std::string& why) {
  const std::string said = inject_in();
  CHECK_HAS(said, why);
  CHECK(occurrences(said, "\n") == 1);
  CHECK(must("jq -S . out") == must("jq -S . in"));
}

}  // namespace

TEST_CASE("a program that must be PID 1 is left alone, behind a wrapper too") {
  for (const std::string command :
       {R"("/init")", R"("/sbin/init")", R"("init")", R"("/lib/systemd/systemd", "--system")", R"("busybox", "init")",
        R"("sh", "-c", "exec /init")", R"("bash", "-ec", "mkdir /a && A=1 exec '/usr/sbin/init'")",
        R"("/usr/local/bin/entrypoint", "/sbin/init")"}) {
    CAPTURE(command);
    write_file("in", pod(R"(, "command": [)" + command + "]"));
    check_left_alone("must be PID 1");
  }
  write_file("in", pod(""));
  for (const char* config : {R"({"Entrypoint": ["/init"], "Cmd": ["nginx"]})",
                             R"({"Entrypoint": ["/entrypoint.sh"], "Env": ["S6_KEEP_ENV=1"]})",
                             R"({"Entrypoint": ["/entrypoint.sh"], "StopSignal": "SIGRTMIN+3"})"}) {
    set_image(config);
    check_left_alone("left container app in Pod/p alone");
  }
}

TEST_CASE("a subcommand or a file named init is no reason") {
  for (const std::string command : {R"("terraform", "init")", R"("sh", "-c", "git init; cp -r /a /init")",
                                    R"("/app/init")", R"("/app", "--scripts", "/init")"}) {
    CAPTURE(command);
    write_file("in", pod(R"(, "command": [)" + command + "]"));
    CHECK(inject_in().empty());
    CHECK_HAS(read_file("out"), "/.podinit/podinit");
  }
}

TEST_CASE("the neighbour of a container that is left alone gets podinit") {
  write_file("out", pod(R"(, "command": ["/init"])"));
  edit_for_next_pass(R"(.spec.containers += [{name: "b", image: "b:1", command: ["/b"]}])");
  inject_in();
  CHECK(query("out", "[.[0].spec.containers[].command[0]]") == R"(["/init","/.podinit/podinit"])");
  CHECK(inject("-c app -f in").status == 0);
}

TEST_CASE("a Windows pod, an opt-out and a volume of the same name are left alone, with no image read") {
  for (const auto& [change, why] : {
           std::pair{R"(.spec.os.name = "windows")", "Windows"},
           {R"(.spec.nodeSelector["kubernetes.io/os"] = "windows")", "Windows"},
           {R"(.spec.securityContext.windowsOptions.hostProcess = true)", "Windows"},
           {R"(.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms =
               [{matchExpressions: [{key: "kubernetes.io/os", operator: "In", values: ["windows"]}]}])",
            "Windows"},
           {R"(.metadata.annotations["podinit/inject"] = "false")", "podinit/inject"},
           {R"(.spec.volumes = [{name: "podinit", configMap: {name: "c"}}])", "volume of its own"},
       }) {
    write_file("out", pod(""));
    edit_for_next_pass(change);
    check_left_alone(why);
  }
  write_file("in", pod(""));
  set_image(R"({"Cmd": ["app"]})", "windows");
  check_left_alone("app:1 is a Windows image");
}

TEST_CASE("an unknown kind with a pod template is named, and so is a container whose image a trigger sets") {
  write_file("in", pod("", "Service", "serving.knative.dev/v1"));
  check_left_alone("left Service/p alone: it has a pod template");
  write_file("out", pod("", "DeploymentConfig", "apps.openshift.io/v1"));
  edit_for_next_pass(R"(.spec.triggers = [{type: "ImageChange", imageChangeParams: {containerNames: ["app"]}}])");
  check_left_alone("a trigger sets its image");
}
