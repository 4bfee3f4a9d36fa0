// What inject takes from an image, and what a second pass makes of that.
#include "inject/injecting.h"

using namespace support;
using namespace injecting;

namespace {

std::string injected_command() { return must("jq -j '.spec.containers[0].command[1:] | join(\" \")' out"); }

}  // namespace

TEST_CASE("an image's STOPSIGNAL is passed on, unless it is TERM or podinit would refuse it") {
  write_file("in", pod(R"(, "command": ["/app"])"));
  for (const std::string signal : {"SIGWINCH", "QUIT", "3", "SIGINT", "SIGRTMIN+4"}) {
    set_image(R"({"StopSignal": ")" + signal + "\"}");
    CHECK(inject_in().empty());
    CHECK(injected_command() == "--stop-signal " + signal + " -- /app");
  }
  for (const std::string signal : {"", "SIGTERM", "15", "SIGKILL", "9", "SIGSTOP", "nonsense"}) {
    set_image(R"({"StopSignal": ")" + signal + "\"}");
    inject_in();
    CHECK(injected_command() == "-- /app");
  }
  set_image(R"({"StopSignal": "SIGQUIT"})");
  write_file("in", pod(R"(, "command": ["/app"], "lifecycle": {"stopSignal": "SIGUSR1"})"));
  inject_in();
  CHECK(injected_command() == "--stop-signal SIGUSR1 --stop-signal SIGQUIT -- /app");
}

TEST_CASE("with a command and an image that cannot be read, any signal from outside is a request until it can be") {
  write_file("in", pod(R"(, "command": ["/app"])"));
  CHECK(inject_in().empty());
  CHECK(injected_command() == "--stop-signal outside -- /app");
  install_tool("crane", "echo UNAUTHORIZED >&2; exit 1");
  CHECK(inject_in() ==
        "podinit: cannot read the STOPSIGNAL of app:1, so podinit gets --stop-signal outside: crane: UNAUTHORIZED\n");

  edit_for_next_pass(".");
  set_image(R"({"StopSignal": "SIGQUIT"})");
  inject_in();
  CHECK(injected_command() == "--stop-signal SIGQUIT -- /app");
}

TEST_CASE("every container whose image cannot be read is named at once, with what to do") {
  install_tool("docker", "echo 'Cannot connect to the Docker daemon' >&2; exit 1");
  write_file("in", pod("") + pod(R"(, "command": ["/app"])", "Job", "batch/v1") + pod("", "Deployment", "apps/v1"));
  const Outcome refused = inject("-f in");
  CHECK(refused.status == 125);
  CHECK_HAS(refused.output, "of container app in Pod/p (app:1), container app in Deployment/p (app:1). For each");
  CHECK_HAS(refused.output, "kubectl podinit inject TYPE/NAME");
}

TEST_CASE("an image for arm64 alone is read by crane and by skopeo") {
  write_file("in", pod(""));
  const std::string answer = R"(*arm64*) echo '{"config": {"Cmd": ["/arm"]}}';; *) echo )";
  install_tool("crane", "case $* in " + answer + "'no child with platform linux/amd64 in index' >&2; exit 1; esac");
  inject_in();
  CHECK(injected_command() == "-- /arm");
  install_tool("crane", "exit 1");
  install_tool("skopeo", "case $* in " + answer + "'no image found in image index for architecture' >&2; exit 1; esac");
  inject_in();
  CHECK(injected_command() == "-- /arm");
}

TEST_CASE("--undo gives back the manifests that went in") {
  set_image(R"({"Entrypoint": ["/app"], "StopSignal": "SIGQUIT"})");
  write_file("in", pod(R"(, "args": ["a"], "env": [{"name": "A", "value": "b"}])", "Deployment", "apps/v1"));
  inject_in();
  must("PATH=$PWD/bin bin/kubectl-podinit inject --undo -f out >undone");
  CHECK(query("undone", ".") == query("in", "."));
}

TEST_CASE("the example runs inject as a Kustomize function") {
  prepare();
  const std::string example =
      read_file(std::getenv("TEST_SOURCE") + std::string("/examples/kustomize/kustomization.yaml"));
  const std::size_t start = example.find("kustomize build");
  must("ln -s $TEST_KUSTOMIZE bin/; B=$PWD/bin; (cd \"$TEST_SOURCE\" && PATH=$B " +
       example.substr(start, example.find('\n', start) - start) + ") >out");
  CHECK(query("out", ".[0].spec.template.spec | [.initContainers[0].name, .containers[0].command[0]]") ==
        R"(["podinit-install","/.podinit/podinit"])");
}

TEST_CASE("each image is read once") {
  set_image(R"({"Cmd": ["/app"]})");
  write_file("in", pod("") + pod("", "Job", "batch/v1") + pod("", "Deployment", "apps/v1"));
  inject_in();
  CHECK(read_file("asked") == "app:1\n");
}

TEST_CASE("skopeo is given a digest without its tag, and a tool that fails is quoted") {
  write_file("out", pod(""));
  edit_for_next_pass(R"(.spec.containers[0].image = "host:5000/app:1@sha256:abc")");
  install_tool("skopeo",
               R"(case $* in *docker://host:5000/app@sha256:abc) echo '{"config": {"Cmd": ["/app"]}}'; esac)");
  inject_in();
  CHECK(injected_command() == "-- /app");

  install_tool("skopeo", "echo 'invalid username/password' >&2; exit 1");
  const Outcome refused = inject("-f in");
  CHECK(refused.status == 125);
  CHECK_HAS(refused.output, "skopeo: invalid username/password");
  CHECK_LACKS(refused.output, "install");
  set_image("{}");
  CHECK_HAS(inject("-f in").output, "has neither ENTRYPOINT nor CMD");
}

TEST_CASE("a second pass follows the image, and keeps what the user has changed") {
  set_image(R"({"Entrypoint": ["/old"], "Cmd": ["serve"], "StopSignal": "SIGQUIT"})");
  write_file("in", pod(""));
  inject_in();
  const std::string first = read_file("out");
  CHECK(inject("<out").output == first);
  set_image(R"({"Entrypoint": ["/new"], "StopSignal": "SIGWINCH"})");
  const std::string new_image = R"(.spec.containers[0].image = "app:2")";

  SUBCASE("a new ENTRYPOINT and STOPSIGNAL") {
    edit_for_next_pass(new_image);
    inject_in();
    CHECK(injected_command() == "--stop-signal SIGWINCH -- /new");
  }
  SUBCASE("the user's own command") {
    edit_for_next_pass(new_image + R"( | .spec.containers[0].command += ["--fast"])");
    inject_in();
    CHECK(injected_command() == "--stop-signal SIGWINCH -- /old serve --fast");
  }
  SUBCASE("the user's own option") {
    edit_for_next_pass(new_image + R"( | .spec.containers[0].command |= .[:1] + ["-v"] + .[1:])");
    inject_in();
    CHECK(injected_command() == "-v --stop-signal SIGWINCH -- /new");
  }
  SUBCASE("new args, which replace the image's CMD") {
    edit_for_next_pass(R"(.spec.containers[0].args = ["migrate"])");
    install_tool("crane", "exit 1");
    CHECK_HAS(inject("-f in").output, "cannot learn the ENTRYPOINT");
    set_image(R"({"Entrypoint": ["/old"], "Cmd": ["serve"]})");
    inject_in();
    CHECK(injected_command() == "-- /old");
    edit_for_next_pass("del(.spec.containers[0].args)");
    inject_in();
    CHECK(injected_command() == "-- /old serve");
  }
  SUBCASE("an image that cannot be read now") {
    install_tool("crane", "exit 1");
    CHECK(inject("<out").output == first);
    edit_for_next_pass(new_image);
    CHECK(inject("-f in").status == 125);
  }
  SUBCASE("an image that must be PID 1") {
    set_image(R"({"Entrypoint": ["/init"]})");
    must("mv in original");
    edit_for_next_pass(".");
    CHECK(inject_in() == "podinit: took podinit out of container app in Pod/p: /init must be PID 1\n");
    CHECK(query("out", ".") == query("original", "."));
  }
}
