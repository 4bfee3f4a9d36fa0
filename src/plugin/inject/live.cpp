// The form of inject that changes a workload in the cluster.
#include <iostream>

#include "plugin/inject/config_map.h"
#include "plugin/inject/inject.h"
#include "plugin/inject/manifests.h"
#include "plugin/inject/templates.h"
#include "plugin/kube/pod.h"
#include "plugin/kube/workload.h"
#include "plugin/util/terminal.h"

namespace plugin {
namespace {

// Returns the pointer to its template.
std::string require_changeable(const Json& workload) {
  const std::string title = title_of_object(workload);
  const std::string kind = text_at(workload, "/kind");
  const std::optional<std::string> pointer = template_pointer(workload);
  if (!pointer || !at(workload, *pointer + "/spec").is_object()) {
    throw Failure(title + " has no pod template that inject knows");
  }
  const Json owner = controller_of(workload);
  const bool has_workload_above = template_pointer(owner).has_value();
  const std::string advice =
      has_workload_above ? "; name its owner, " + text_at(owner, "/kind") + "/" + text_at(owner, "/name")
                         : "; pipe its manifest through kubectl podinit inject --image IMAGE, and create it again";
  if (kind == "Pod") throw Failure("the containers of " + title + " cannot be changed" + advice);
  if (kind == "Job") throw Failure("the template of " + title + " is fixed" + advice);
  if (has_workload_above) throw Failure("the template of " + title + " comes from its owner" + advice);
  return *pointer;
}

// Empty if nothing is known to put its own template back.
std::string keeper_of(const Json& workload) {
  const auto has = [&](const char* key) {
    return at(workload, "/metadata/labels").contains(key) || at(workload, "/metadata/annotations").contains(key);
  };
  const bool is_synced_by_argo = std::ranges::any_of(at(workload, "/metadata/managedFields"), [](const Json& fields) {
    return text_at(fields, "/manager").starts_with("argocd");
  });
  if (is_synced_by_argo || has("argocd.argoproj.io/tracking-id") || has("argocd.argoproj.io/instance")) {
    return "Argo CD";
  }
  if (has("kustomize.toolkit.fluxcd.io/name") || has("helm.toolkit.fluxcd.io/name")) return "Flux";
  if (has("meta.helm.sh/release-name") || at(workload, "/metadata/labels/app.kubernetes.io~1managed-by") == "Helm") {
    return "Helm";
  }
  const Json owner = controller_of(workload);
  return owner.is_null() ? "" : "the controller of " + text_at(owner, "/kind") + "/" + text_at(owner, "/name");
}

std::string what_follows(const Json& workload) {
  const std::string kind = text_at(workload, "/kind");
  if (kind == "CronJob") return "its next Job has the change";
  if (at(workload, "/spec/paused") == true) return "a rollout follows when it is resumed";
  const bool keeps_pods = kind.starts_with("Replica") || at(workload, "/spec/updateStrategy/type") == "OnDelete";
  return keeps_pods ? "each pod gets the change when you delete it" : "a rollout follows, which replaces its pods";
}

class Update {
 public:
  Update(const Kubectl& kubectl, const std::string& target)
      : kubectl_(kubectl),
        target_(target),
        workload_(kubectl.get("read " + target, {"--show-managed-fields", "--", target})),
        pointer_(require_changeable(workload_)) {}

  [[nodiscard]] const Json& workload() const { return workload_; }
  [[nodiscard]] const Json& template_of(const Json& object) const { return at(object, pointer_); }

  // The generation counts changes to the spec. The resourceVersion would also count those to the status.
  void send(const Json& changed, bool dry_run) const {
    Json patch = Json::array();
    for (const char* path : {"/metadata/uid", "/metadata/generation"}) {
      patch.push_back({{"op", "test"}, {"path", path}, {"value", at(workload_, path)}});
    }
    patch.push_back({{"op", "replace"}, {"path", pointer_}, {"value", template_of(changed)}});
    const Output output =
        kubectl_.attempt({"patch", "--type=json", "--patch-file=/dev/stdin", "--field-manager=kubectl-podinit",
                          dry_run ? "--dry-run=server" : "--dry-run=none", "--", target_},
                         {.input = patch.dump(), .shielded = true});
    if (output.status == 0) return;
    const Json now = kubectl_.get_if_possible({"--", target_});
    const bool has_changed =
        !now.is_null() && (at(now, "/metadata/generation") != at(workload_, "/metadata/generation") ||
                           at(now, "/metadata/uid") != at(workload_, "/metadata/uid"));
    throw Failure("cannot change " + target_ + ": " +
                  (has_changed ? "it has changed meanwhile; run this again" : reason_of(output)));
  }

 private:
  const Kubectl& kubectl_;
  std::string target_;
  Json workload_;
  std::string pointer_;
};

void tell_outcome(const Kubectl& kubectl, const InjectOptions& options, const Json& workload,
                  const std::string& old_map) {
  const std::string namespace_name = text_at(workload, "/metadata/namespace");
  say(options.target + (options.undo ? " is without podinit again: " : " has podinit now: ") + what_follows(workload));
  if (!options.undo) {
    return say("to take it out: " + kubectl.shown_in(namespace_name, {"podinit", "inject", options.target, "--undo"}));
  }
  if (old_map.empty()) return;
  say("the ConfigMap " + old_map +
      " stays, since a rollback needs it and other workloads may use it; when none does: " +
      kubectl.shown_in(namespace_name, {"delete", "configmap", old_map}));
}

}  // namespace

void inject_workload(const Kubectl& kubectl, const InjectOptions& options, const std::filesystem::path& plugin,
                     const AskCluster& ask_cluster) {
  if (options.target.find('/') == std::string::npos) {
    throw Failure("name the workload as TYPE/NAME, as in deployment/" + options.target +
                  "; for a file of manifests, give -f FILE");
  }
  const Update update(kubectl, options.target);
  const Json& workload = update.workload();
  update.send(workload, true);  // so that nothing is created for a user who may not change it

  Change change{options.container, options.undo, {options.image, "", options.architecture}};
  Json map;
  if (!options.undo && options.image.empty()) {
    std::string& architecture = change.delivery.architecture;
    const std::string chosen = text_at(own_node_selector(update.template_of(workload)), "/kubernetes.io~1arch");
    if (architecture.empty() || !chosen.empty()) architecture = architecture_for(kubectl, update.template_of(workload));
    map = make_program_map(plugin, architecture);
    change.delivery.config_map = text_at(map, "/metadata/name");
  }
  change.list_pods = [&] {
    const Json items = at(kubectl.get_if_possible({"pods"}), "/items");
    return std::vector<Json>(items.begin(), items.end());
  };
  bool is_whole = true;
  change.learn_command = [&](const std::string& container) -> std::optional<Words> {
    if (!options.dry_run) return ask_cluster(pod_from_template(workload), container, change.delivery.architecture);
    say("container " + container + " is left out of this dry run: learning its ENTRYPOINT takes two pods");
    is_whole = false;
    return std::nullopt;
  };
  std::vector<Json> changed(1, workload);
  for (const std::string& remark : change_templates(changed, change)) say(remark);

  if (const std::string keeper = keeper_of(workload); !keeper.empty() && !options.undo) {
    say("warning: " + keeper + " manages " + options.target +
        ", and may undo this change; to keep podinit, pipe the manifests through kubectl podinit inject --image IMAGE");
  }
  const bool uses_map = !map.is_null() && config_map_of(update.template_of(changed[0])) == change.delivery.config_map;
  update.send(changed[0], true);
  if (uses_map) create_program_map(kubectl, map, options.dry_run);
  if (options.dry_run) {
    changed[0].erase("status");
    changed[0]["metadata"].erase("managedFields");
    std::cout << text_of({changed}) << std::flush;
    return say(std::string("this was a dry run, and nothing has changed") +
               (is_whole ? "" : "; the real run changes more"));
  }
  if (changed[0] == workload) return say(options.target + " stays as it is: there was nothing to change");
  update.send(changed[0], false);
  tell_outcome(kubectl, options, workload, config_map_of(update.template_of(workload)));
}

}  // namespace plugin
