#include "plugin/check/check.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <mutex>

#include "plugin/check/census.h"
#include "plugin/check/inits.h"
#include "plugin/check/report.h"
#include "plugin/kube/pod.h"
#include "plugin/kube/read_proc.h"
#include "plugin/kube/workload.h"
#include "plugin/util/parallel.h"

namespace plugin {
namespace {

// Most of an exec's time is spent waiting for the cluster.
constexpr std::size_t execs_at_once = 24;
constexpr std::chrono::seconds time_for_an_image{5};
constexpr std::chrono::seconds time_for_all_images{15};

struct Subject {
  const Sample* sample;
  Json container;
  Snapshot snapshot = {};

  [[nodiscard]] const Json& pod() const { return sample->pod; }
  [[nodiscard]] std::string namespace_name() const { return text_at(pod(), "/metadata/namespace"); }
};

// One line on a terminal, which is gone in the end.
class Progress {
 public:
  explicit Progress(std::size_t total) : total_(total) { show(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (is_shown_) std::cerr << "\r\x1b[K";
  }

  void step() {
    const std::lock_guard lock(mutex_);
    ++done_;
    show();
  }

 private:
  void show() const {
    if (!is_shown_) return;
    std::cerr << "\rpodinit: read " + std::to_string(done_) + " of " + std::to_string(total_) + " containers";
  }

  std::mutex mutex_;
  std::size_t total_;
  std::size_t done_ = 0;
  bool is_shown_ = isatty(STDERR_FILENO) == 1;
};

// After one refusal, a namespace is not asked again.
class Refusals {
 public:
  void add(const std::string& namespace_name, const std::string& cause) {
    const std::lock_guard lock(mutex_);
    causes_.emplace(namespace_name, cause);
  }
  [[nodiscard]] bool has(const std::string& namespace_name) {
    const std::lock_guard lock(mutex_);
    return causes_.contains(namespace_name);
  }
  void throw_first() const {
    if (!causes_.empty()) throw Failure(causes_.begin()->second);
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::string> causes_;
};

std::vector<Json> chosen_pods(const Kubectl& kubectl, const CheckOptions& options) {
  if (!options.target.empty()) return find_pods(kubectl, options.target);
  Words list{"pods", "--selector=" + options.selector};
  if (options.all_namespaces) list.emplace_back("--all-namespaces");
  return kubectl.get("list pods", list).at("items").get<std::vector<Json>>();
}

std::string why_idle(const Json& pod) {
  for (const Json& container : containers_of(pod)) {
    std::string waiting = text_at(status_of(pod, text_at(container, "/name")), "/state/waiting/reason");
    if (!waiting.empty()) return waiting;
  }
  return text_at(pod, "/status/phase");
}

std::vector<Sample> chosen_samples(const Kubectl& kubectl, const CheckOptions& options) {
  const std::vector<Json> pods = chosen_pods(kubectl, options);
  const auto is_of_job = [](const Json& pod) { return at(controller_of(pod), "/kind") == "Job"; };
  const Words list_jobs = options.all_namespaces ? Words{"jobs.batch", "--all-namespaces"} : Words{"jobs.batch"};
  const Json jobs = std::ranges::any_of(pods, is_of_job) ? kubectl.get_if_possible(list_jobs) : Json();
  std::vector<Sample> samples = sample_workloads(pods, at(jobs, "/items"));
  if (samples.empty() && !options.target.empty()) {
    throw Failure(options.target + (pods.empty() ? " has no pod" : " is not running (" + why_idle(pods[0]) + ")") +
                  "; check reads running containers");
  }
  return samples;
}

Snapshot take_snapshot(const Entrance& entrance, Depth depth) {
  const ProcText text = read_proc(entrance, depth);
  if (text.has_shell || !entrance.kin.empty()) return Snapshot(text);
  // A verdict trusts any other program with its children.
  return Snapshot(read_proc_by_cat(entrance, [](const podinit::ProcessFiles& files) {
    const Seen parent = parse_process(files);
    return parent.is_shell() || init_of(parent) != Init::none;
  }));
}

void read_subject(const Kubectl& kubectl, Subject& subject, Refusals& refusals) {
  subject.snapshot.why_unread = "you may not exec in its namespace";
  if (refusals.has(subject.namespace_name())) return;
  try {
    const Entrance entrance = entrance_of(kubectl, subject.pod(), subject.container);
    subject.snapshot = take_snapshot(entrance, Depth::streams);
    if (judge(subject.snapshot, stop_terms_of(subject.pod(), subject.container, {})).is_fleeting) {
      subject.snapshot = take_snapshot(entrance, Depth::sockets);
    }
  } catch (const Forbidden& refusal) {
    refusals.add(subject.namespace_name(), refusal.what());
  }
}

// A kubectl that lives for one small answer spends a quarter of its time on collecting garbage and on idle threads.
void lighten_kubectl() {
  setenv("GOGC", "off", 0);
  setenv("GOMEMLIMIT", "256MiB", 0);
  setenv("GOMAXPROCS", "1", 0);
}

void read_subjects(const Kubectl& kubectl, std::vector<Subject>& subjects, Refusals& refusals) {
  lighten_kubectl();
  Progress progress(subjects.size());
  in_parallel(subjects.size(), execs_at_once, [&](std::size_t index) {
    read_subject(kubectl, subjects[index], refusals);
    progress.step();
  });
}

// Those first whose containers would not stop on SIGTERM, in case time runs out.
Words images_to_read(const std::vector<Subject>& subjects) {
  std::map<std::string, Outcome> worst;
  for (const Subject& subject : subjects) {
    const StopTerms terms = stop_terms_of(subject.pod(), subject.container, {});
    if (subject.snapshot.processes.empty()) continue;
    Outcome& outcome = worst.emplace(running_image(subject.pod(), subject.container), Outcome::stops).first->second;
    outcome = std::min(outcome, judge(subject.snapshot, terms).outcome);
  }
  Words names;
  for (const auto& entry : worst) names.push_back(entry.first);
  std::ranges::stable_sort(names, {}, [&](const std::string& name) { return worst.at(name); });
  return names;
}

// A Job's template and a bare pod's containers are fixed.
bool can_be_injected(const Sample& sample) {
  const std::string kind = sample.workload.substr(0, sample.workload.find('/'));
  return annotation_text(sample.pod, "podinit/inject") != "false" &&
         podinit::is_one_of("deployment statefulset daemonset cronjob replicaset replicationcontroller rollout", kind);
}

Finding finding_on(const Kubectl& kubectl, const Subject& subject, const Image& image) {
  const Json& pod = subject.pod();
  const StopTerms terms = stop_terms_of(pod, subject.container, image);
  const Seen* first = subject.snapshot.first(terms.shares_pids);
  Finding finding{subject.namespace_name(),
                  printable(subject.sample->workload),
                  text_at(pod, "/metadata/name"),
                  text_at(subject.container, "/name"),
                  first == nullptr ? "" : first->shown_name(),
                  terms,
                  judge(subject.snapshot, terms),
                  text_at(subject.container, "/image")};
  if (finding.verdict.outcome != Outcome::stops && podinit_would_fix(subject.snapshot, terms)) {
    finding.verdict.fix = can_be_injected(*subject.sample)
                              ? kubectl.shown_in(finding.namespace_name, {"podinit", "inject", finding.workload})
                              : "run it under podinit";
  }
  const Json note = notes_of(pod).value(finding.container, Json());
  if (note.contains("command") && !is_current(note, subject.container)) {
    finding.entrypoint_from = text_at(note, "/image");
  }
  return finding;
}

std::vector<Finding> findings_on(const Kubectl& kubectl, const std::vector<Subject>& subjects) {
  auto images = read_images(images_to_read(subjects), time_for_an_image, Clock::now() + time_for_all_images);
  std::vector<Finding> findings;
  findings.reserve(subjects.size());
  for (const Subject& subject : subjects) {
    findings.push_back(finding_on(kubectl, subject, images[running_image(subject.pod(), subject.container)]));
  }
  sort_worst_first(findings);
  return findings;
}

std::size_t output_width() {
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : std::string::npos;
}

void print_findings(const std::vector<Finding>& findings, const CheckOptions& options) {
  std::cout << (options.json ? json_of(findings) : table_of(findings, options.all_namespaces, output_width()));
  if (!std::cout.flush()) throw Failure("cannot write the report");
}

}  // namespace

int check(const Kubectl& kubectl, const CheckOptions& options) {
  catch_interrupts();
  const std::vector<Sample> samples = chosen_samples(kubectl, options);
  std::vector<Subject> subjects;
  for (const Sample& sample : samples) {
    for (const Json& container : running_containers(sample.pod)) subjects.push_back({&sample, container});
  }
  Refusals refusals;
  read_subjects(kubectl, subjects, refusals);
  // What the other namespaces have shown is worth printing first.
  const auto is_refused = [&](const Subject& subject) { return refusals.has(subject.namespace_name()); };
  if (std::ranges::all_of(subjects, is_refused)) refusals.throw_first();
  const std::vector<Finding> findings = findings_on(kubectl, subjects);
  print_findings(findings, options);
  refusals.throw_first();
  return !findings.empty() && findings[0].verdict.outcome == Outcome::hangs ? 1 : 0;
}

}  // namespace plugin
