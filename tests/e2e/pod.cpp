#include "e2e/pod.h"

#include <utility>

namespace e2e {

using namespace support;

Pod::Pod(std::string name) : name_(std::move(name)) {
  need_cluster();
  must("kubectl apply -f " + example(name_ + ".yaml"));
}

Pod::Pod(std::string name, const std::string& script, const std::string& spec) : name_(std::move(name)) {
  need_cluster();
  must("kubectl run " + name_ + " --image example-app:1 --restart Never --overrides " +
       shell_quote("{\"spec\":" + spec + "}") + " --command -- sh -c " + shell_quote(script));
}

Pod::~Pod() {
  succeeds(command("patch", R"(-p '{"metadata":{"finalizers":null}}' >/dev/null)"));
  succeeds(command("delete", "--ignore-not-found --force --grace-period 0 >/dev/null 2>&1"));
}

std::string Pod::command(const std::string& verb, const std::string& rest) const {
  return "kubectl " + verb + " pod/" + name_ + " " + rest;
}

std::string Pod::ctl(const std::string& container, const std::string& words) const {
  return command("exec", "-c " + container + " -- /podinit ctl " + words);
}

std::string Pod::logs(const std::string& container) const { return run(command("logs", "-c " + container)).output; }

void Pod::await_log(const std::string& container, const std::string& text, int times) const {
  std::string seen;
  INFO("the log: ", seen);
  eventually("the log says " + text, [&] { return occurrences(seen = logs(container), text) >= times; });
}

std::string Pod::status(const std::string& path) const {
  return must(command("get", "-o " + shell_quote("jsonpath={.status." + path + "}")));
}

void Pod::await_status(const std::string& path, const std::string& value) const {
  eventually(path + " is " + value, [&] { return status(path) == value; });
}

void Pod::await_ready(bool ready) const {
  await_status(R"(conditions[?(@.type=="Ready")].status)", ready ? "True" : "False");
}

int Pod::wait(const std::string& container) const {
  const std::string path = "[?(@.name==\"" + container + "\")].state.terminated.exitCode";
  std::string code;
  eventually(container + " has ended", [&] {
    code = status("containerStatuses" + path + "}{.status.initContainerStatuses" + path);
    return !code.empty();
  });
  return std::stoi(code);
}

int Pod::remove(const std::string& container) const {
  // The finalizer keeps the last status readable.
  must(command("patch", R"(-p '{"metadata":{"finalizers":["podinit.example/keep"]}}')"));
  must(command("delete", "--grace-period 30 --wait=false"));
  return wait(container);
}

}  // namespace e2e
