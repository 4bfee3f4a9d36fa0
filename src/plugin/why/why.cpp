#include "plugin/why/why.h"

#include <iostream>
#include <sstream>

#include "plugin/kube/pod.h"
#include "plugin/kube/read_proc.h"
#include "plugin/kube/visitor.h"
#include "plugin/kube/workload.h"
#include "plugin/why/not_running.h"
#include "plugin/why/peers.h"
#include "why/words.h"

namespace plugin {
namespace {

using OrderedJson = nlohmann::ordered_json;

struct Explanation {
  std::string text;
  OrderedJson json;
};

ProcText watch_container(const Kubectl& kubectl, const Json& pod, const Json& container, const std::string& image) {
  ProcText text = read_proc(entrance_of(kubectl, pod, container), Depth::watch);
  if (text.lacks_tools && !image.empty()) {
    const Visitor visitor(kubectl, pod, container, image);
    text = read_proc({kubectl, pod, visitor.name(), {visitor.shell()}, visitor.folder()}, Depth::watch);
  }
  if (!text.empty()) return text;
  const std::string name = text_at(pod, "/metadata/name");
  const std::string failure =
      "cannot read container " + text_at(container, "/name") + " of pod " + name + ": " + text.why_unread;
  if (!text.lacks_tools) throw Failure(failure);
  throw Failure(failure + "; give --image IMAGE, such as busybox, for an ephemeral container" +
                (is_podinit(text_at(container, "/command/0")) ? ", or run kubectl podinit ctl " + name + " why" : ""));
}

// With no command running, only podinit's log says whether it waits for a dependency or is held.
std::string last_word_of_podinit(const Kubectl& kubectl, const Json& pod, const std::string& container) {
  std::istringstream log(
      kubectl.attempt({"logs", text_at(pod, "/metadata/name"), "-c", container, "--tail", "40"}).out);
  std::string last;
  for (std::string line; std::getline(log, line);) {
    if (line.starts_with("podinit: waiting for ") || line.starts_with("podinit: held open")) last = line.substr(9, 300);
  }
  if (last.empty()) return "";
  const bool waits = last.starts_with("waiting");
  return "; its log last said: " + last +
         (waits ? describe_hosts_in(kubectl, pod, last.substr(0, last.find(": "))) : "");
}

std::string about_cause(const Kubectl& kubectl, const Json& pod, const std::string& container,
                        const podinit::Answer& answer) {
  const podinit::Waiter* cause = answer.cause();
  if (cause == nullptr) return "";
  if (cause->kind == podinit::WaitKind::idle && cause->is_podinit()) {
    return last_word_of_podinit(kubectl, pod, container);
  }
  podinit::Phrase peer;
  podinit::Phrase command;
  podinit::Wording{answer}.add_peer(peer, *cause);
  podinit::Wording{answer}.add_repeated(command, *cause);
  if (!peer.empty()) return describe_address(kubectl, pod, peer.c_str());
  return command.empty() ? "" : describe_hosts_in(kubectl, pod, command.c_str());
}

Explanation explain_running(const Kubectl& kubectl, const Json& pod, const Json& container, const std::string& image) {
  const ProcText text = watch_container(kubectl, pod, container, image);
  const podinit::Capture capture = text.capture();
  std::vector<std::byte> storage(podinit::Answer::storage_size(capture));
  const podinit::Answer answer(capture, storage);
  const std::string about = about_cause(kubectl, pod, text_at(container, "/name"), answer);
  const podinit::Wording wording{answer, podinit::Audience::terminal, about};
  std::vector<char> room(podinit::room_for_words(capture.processes.size()));
  podinit::Text words(room);
  wording.write_json(words);
  Explanation explanation{"", OrderedJson::parse(words.view())};
  words.cut_to(0);
  wording.write_text(words);
  explanation.text = words.view();
  return explanation;
}

Explanation explain_not_running(const Kubectl& kubectl, const Json& pod, const std::string& container) {
  const std::string reason = why_not_running(pod, container, events_of(kubectl, pod));
  const bool has_succeeded = at(status_of(pod, container), "/state/terminated/exitCode") == 0;
  const std::string verdict = has_succeeded ? "not stuck" : "likely cause";
  return {verdict + ":   " + printable(reason) + "\n",
          {{"verdict", verdict},
           {"conclusion", reason},
           {"cause", nullptr},
           {"cannot_read", OrderedJson::array()},
           {"processes", OrderedJson::array()}}};
}

}  // namespace

void why(const Kubectl& kubectl, const WhyOptions& options) {
  const Json pod = find_pod(kubectl, options.target, false);
  const std::string name = options.container.empty() ? failing_container(pod) : options.container;
  const Json container = container_named(pod, name);
  const bool runs = !at(status_of(pod, name), "/state/running").is_null();
  const Explanation explanation =
      runs ? explain_running(kubectl, pod, container, options.image) : explain_not_running(kubectl, pod, name);
  OrderedJson json{{"namespace", text_at(pod, "/metadata/namespace")},
                   {"pod", text_at(pod, "/metadata/name")},
                   {"container", name},
                   {"running", runs}};
  json.update(explanation.json);
  if (options.json) {
    std::cout << json.dump(2, ' ', true) << '\n';
  } else {
    std::cout << "container " << name << " of pod " << text_at(pod, "/metadata/name")
              << (runs ? ":\n" : " is not running\n") << explanation.text;
  }
  if (!std::cout.flush()) throw Failure("cannot write the answer");
}

}  // namespace plugin
