#include "plugin/debug/planning.h"

#include <future>

#include "plugin/debug/banner.h"
#include "plugin/debug/preflight.h"
#include "plugin/debug/rank.h"
#include "plugin/debug/volumes.h"
#include "plugin/kube/image.h"
#include "plugin/kube/pod.h"
#include "plugin/kube/workload.h"
#include "plugin/util/terminal.h"

namespace plugin {
namespace {

// A tool that cannot reach its registry must not keep the shell waiting.
constexpr std::chrono::seconds patience_with_tools{3};

std::string name_of_copy(const Json& pod) {
  const std::string name = text_at(pod, "/metadata/name").substr(0, 40);  // a label holds 63 characters
  return name.substr(0, name.find_last_not_of(".-") + 1) + "-debug-" + random_suffix();
}

void choose_containers(Plan& plan, const DebugOptions& options) {
  for (const std::string& name : options.with) plan.added.insert(text_at(container_named(plan.pod, name), "/name"));
  const bool may_ask = !options.one_container && !options.dry_run && can_ask();
  for (const Json& container : containers_of(plan.pod)) {
    const std::string name = text_at(container, "/name");
    const std::string sharing = plan.has(name) ? "" : describe_sharing(plan, container);
    if (options.all_containers ||
        (may_ask && !sharing.empty() && user_agrees(sharing + ". Start it in the copy too?"))) {
      plan.added.insert(name);
    }
  }
  plan.added.erase(plan.container);
}

Json given_labels(const Words& pairs) {
  Json labels = Json::object();
  for (const std::string& pair : pairs) {
    const std::size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string::npos) throw Failure("--label takes KEY=VALUE, and not '" + pair + "'");
    labels[pair.substr(0, equals)] = pair.substr(equals + 1);
  }
  return labels;
}

// Any other pod may be watched by its labels from outside, as Airflow's and Spark's are, and no selector shows that.
Json labels_on_offer(const Json& pod, bool keep_labels) {
  const std::set<std::string> built_in{"Deployment.apps", "StatefulSet.apps", "DaemonSet.apps",
                                       "ReplicaSet.apps", "Job.batch",        "CronJob.batch"};
  return keep_labels || built_in.contains(resource_of(controller_of(pod))) ? at(pod, "/metadata/labels") : Json();
}

void set_labels(Planned& planned, const Json& own, bool keep_labels, std::optional<std::vector<Selector>> around) {
  Plan& plan = planned.plan;
  const Json& given = plan.given_labels;
  plan.labels = given;
  plan.may_be_selected = keep_labels || !given.empty();
  if (!around) {
    if (!own.empty()) planned.notes.emplace_back("you may not list what selects this pod, so the copy keeps no label");
    return;
  }
  std::vector<Selector> avoided = *around;
  std::erase_if(avoided, [&](const Selector& one) { return keep_labels && !one.adopts; });
  plan.labels = choose_labels(own, given, avoided);
  for (const Selector& selector : *around) {
    if (selector.owner.empty() || !selector.matches(plan.labels)) continue;
    if (selector.adopts) {
      throw Failure("with these labels, " + selector.owner +
                    " would adopt the copy, and might delete one of its own pods");
    }
    if (selector.owner.starts_with("Service/")) {
      plan.may_be_selected = true;
      planned.notes.push_back(selector.owner +
                              " selects the copy, and sends it traffic if it publishes pods that are not Ready");
    }
  }
}

// Without a node of the original's there is none to bind the copy to, and only the scheduler binds a new claim.
void set_rank(Planned& planned, const Json& classes) {
  Plan& plan = planned.plan;
  plan.rank = choose_rank(plan.pod, classes);
  const auto is_new_claim = [](const Json& volume) { return kind_of(volume) == "ephemeral"; };
  const bool needs_scheduler = at(plan.pod, "/spec/nodeName").is_null() ||
                               !at(plan.pod, "/spec/resourceClaims").empty() ||
                               std::ranges::any_of(volumes_of_copy(plan), is_new_claim);
  if (!plan.rank.skips_scheduler || !needs_scheduler) return;
  plan.rank.skips_scheduler = false;
  planned.notes.emplace_back(
      "you may not list priorityclasses, so the copy may preempt the pods that its original may");
}

// By its digest where the kubelet has noted one: the tag may have moved since.
std::string image_of(const Plan& plan) {
  const std::string running = text_at(status_of(plan.pod, plan.container), "/imageID");
  const std::string named = text_at(container_named(plan.pod, plan.container), "/image");
  const std::size_t slash = named.rfind('/') + 1;
  const std::string repository = named.substr(0, named.find_first_of(":@", slash));
  const std::size_t digest = running.find('@');
  const bool has_digest = digest != std::string::npos && running.substr(0, digest).ends_with(repository);
  return has_digest ? repository + running.substr(digest) : named;
}

std::optional<Words> known_command(const Plan& plan, const DebugOptions& options) {
  if (!options.command.empty()) return escape_for_spec(options.command);
  const Json container = container_named(plan.pod, plan.container);
  const bool needs_image = words_at(container, "/command").empty();
  return command_of(container, needs_image ? read_image(image_of(plan), patience_with_tools) : Image{});
}

template <class Question>
auto ask_meanwhile(Question question) {
  return std::async(std::launch::async, question);
}

}  // namespace

Plan plan_bare_pods(const Kubectl& kubectl, const Json& pod, const std::string& container,
                    const std::string& architecture) {
  Planned planned{
      {pod, container, name_of_copy(pod), architecture.empty() ? architecture_of(kubectl, pod) : architecture}};
  if (planned.plan.architecture.empty()) planned.plan.architecture = "amd64";
  set_rank(planned, kubectl.get_if_possible({"priorityclasses"}));
  return planned.plan;
}

Planned plan_copy(const Kubectl& kubectl, const DebugOptions& options) {
  const Json given = given_labels(options.labels);
  Plan asked{find_pod(kubectl, options.target, true)};
  if (at(asked.pod, "/spec/os/name") == "windows" ||
      at(asked.pod, "/spec/nodeSelector/kubernetes.io~1os") == "windows") {
    throw Failure(options.target + " runs on Windows, and podinit only on Linux");
  }
  const std::string container = options.container.empty() ? failing_container(asked.pod) : options.container;
  asked.container = text_at(container_named(asked.pod, container), "/name");
  asked.name = name_of_copy(asked.pod);
  asked.writable = options.writable;
  asked.given_labels = given;
  asked.kept_annotations = options.kept_annotations;
  for (const std::string& key : options.kept_annotations) {
    if (!at(asked.pod, "/metadata/annotations").contains(key)) {
      throw Failure(options.target + " has no annotation " + key);
    }
  }
  choose_containers(asked, options);

  const Json offered = labels_on_offer(asked.pod, options.keep_labels);
  const bool has_labels = !offered.empty() || !given.empty();
  auto classes = ask_meanwhile([&] { return kubectl.get_if_possible({"priorityclasses"}); });
  auto selectors = ask_meanwhile(
      [&] { return has_labels ? selectors_around(kubectl, asked.pod, options.keep_labels) : std::nullopt; });
  auto claims = ask_meanwhile([&] { return unusable_claims(kubectl, asked); });
  auto secrets = ask_meanwhile([&] { return missing_settings(kubectl, asked, "Secret"); });
  auto config_maps = ask_meanwhile([&] { return missing_settings(kubectl, asked, "ConfigMap"); });
  auto command = ask_meanwhile([&] { return known_command(asked, options); });

  Planned planned{asked};
  Plan& plan = planned.plan;
  plan.architecture = options.architecture.empty() ? architecture_of(kubectl, plan.pod) : options.architecture;
  if (plan.architecture.empty()) {
    say("you may not read the node, so the copy asks for an amd64 one; --arch names another");
    plan.architecture = "amd64";
  }
  set_labels(planned, offered, options.keep_labels, selectors.get());
  set_rank(planned, classes.get());
  plan.stand_ins = claims.get();
  planned.notes = planned.notes + secrets.get() + config_maps.get();
  plan.command = command.get().value_or(Words{});
  return planned;
}

}  // namespace plugin
