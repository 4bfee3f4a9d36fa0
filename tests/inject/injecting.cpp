#include "inject/injecting.h"

namespace injecting {

using namespace support;

void prepare() {
  must(R"sh(mkdir -p bin && ln -sf "$TEST_KUBECTL" bin/kubectl && cp -n "$TEST_SOURCE"/tests/inject/chart.yaml . &&
            ln -sf "$(dirname "$TEST_BINARY")"/kubectl-podinit bin/)sh");
}

Outcome inject(const std::string& arguments) {
  prepare();
  return run("PATH=$PWD/bin bin/kubectl-podinit inject --image podinit:1 " + arguments);
}

std::string inject_in() {
  const Outcome outcome = inject("-f in >out");
  REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
  return outcome.output;
}

std::string query(const std::string& file, const std::string& filter) {
  return must("bin/kubectl patch --local --type merge -p '{}' -o json -f " + file + " | jq -scj " +
              shell_quote(filter));
}

void edit_for_next_pass(const std::string& filter) { must("jq " + shell_quote(filter) + " out >in"); }

std::string pod(const std::string& container, const std::string& kind, const std::string& version) {
  const std::string spec = R"({"spec": {"containers": [{"name": "app", "image": "app:1")" + container + "}]}";
  if (kind == "Pod") return spec + R"(, "apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}})";
  return R"({"apiVersion": ")" + version + R"(", "kind": ")" + kind +
         R"(", "metadata": {"name": "p"}, "spec": {"template": )" + spec + "}}}";
}

void install_tool(const std::string& name, const std::string& script) {
  must("mkdir -p bin");
  write_file("bin/" + name, "#!/bin/sh\n" + script + "\n", 0755);
}

void set_image(const std::string& config, const std::string& os) {
  install_tool("crane",
               "echo \"$2\" >>asked; echo " + shell_quote(R"({"os": ")" + os + R"(", "config": )" + config + "}"));
}

}  // namespace injecting
