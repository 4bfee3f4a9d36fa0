#include "plugin/debug/fields.h"

#include <algorithm>
#include <span>

#include "plugin/debug/downward_api.h"
#include "plugin/debug/volumes.h"
#include "plugin/kube/binaries.h"
#include "plugin/kube/pod.h"

namespace plugin {
namespace {

constexpr int longest_session_seconds = 8 * 3600;
constexpr int longest_idle_grace_seconds = 10;

struct Making {
  const Plan& plan;
  Purpose purpose;
  Json& annotations;
  Json container = {};  // the original, where a container is being made
  bool is_init = false;

  [[nodiscard]] const Json& original(const std::string& field) const { return at(plan.pod, "/spec/" + field); }
  [[nodiscard]] bool is_held() const { return text_at(container, "/name") == plan.container; }
  [[nodiscard]] bool is_sidecar() const { return is_init && at(container, "/restartPolicy") == "Always"; }
  [[nodiscard]] bool is_read_only(const std::string& volume) const { return !plan.writable && is_live(plan, volume); }
};

// Changes a field's value, which is null where there is none, or is to be none.
using Rule = void (*)(Json& value, const Making& making);

struct Field {
  const char* name;
  Rule in_copy;
  Rule in_bare_pod;
};

void keep(Json& /*value*/, const Making& /*making*/) {}
void drop(Json& value, const Making& /*making*/) { value = nullptr; }
void turn_off(Json& value, const Making& /*making*/) { value = false; }

void keep_entries(Json& list, const std::function<bool(const Json&)>& is_kept) {
  if (list.is_array()) std::erase_if(list.get_ref<Json::array_t&>(), [&](const Json& one) { return !is_kept(one); });
}

// A field that is newer than the table is not known to be harmless, and is left out.
Json make_fields(const Json& original, std::span<const Field> fields, const Making& making) {
  Json made = Json::object();
  for (const Field& field : fields) {
    Json value = original.value(field.name, Json());
    (making.purpose == Purpose::copy ? field.in_copy : field.in_bare_pod)(value, making);
    value.is_null() ? static_cast<void>(made.erase(field.name)) : static_cast<void>(made[field.name] = value);
  }
  return made;
}

void make_optional(Json& object) {
  for_each_reference(object, [](const auto& /*kind*/, const auto& /*name*/, Json& one) { one["optional"] = true; });
}

void only_if_added(Json& value, const Making& making) {
  if (making.is_held()) value = nullptr;
}

void only_if_sidecar(Json& value, const Making& making) {
  if (!making.is_sidecar()) value = nullptr;
}

// A podinit of the pod's own gives way to this one, and keeps its options.
void hold_command(Json& value, const Making& making) {
  if (!making.is_held()) return;
  const Words& command = making.plan.command;
  const Words podinit{std::string(tools_folder) + "/podinit"};
  // When a hold runs out the command starts, which must not happen with nobody there.
  const Words hold{"--hold", "before,exit", "--hold-timeout", "never"};
  const auto end = std::ranges::find(command, "--");
  if (command.empty()) {
    value = podinit + Words{"--pause", "--control"};
  } else if (!is_podinit(command[0])) {
    value = podinit + hold + Words{"--pause=0", "--"} + command;
  } else if (end == command.end() || !command[1].starts_with('-')) {
    value = podinit + hold + Words(command.begin() + 1, command.end());
  } else {
    value = podinit + Words(command.begin() + 1, end) + hold + Words(end, command.end());
  }
}

// An added container's hooks and probes may name them.
void unbind_ports(Json& ports, const Making& making) {
  only_if_added(ports, making);
  for (Json& port : ports) port.erase("hostPort"), port.erase("hostIP");
}

// An added container does not start without its settings, any more than the original would.
void set_variables(Json& variables, const Making& making) {
  if (making.is_held()) make_optional(variables);
  for (Json& variable : variables) {
    show_original_in_variable(variable, making.plan);
    if (making.is_held() && !at(variable, "/valueFrom/fileKeyRef").is_null()) {
      variable["valueFrom"]["fileKeyRef"]["optional"] = true;
    }
  }
}

void set_mounts(Json& mounts, const Making& making) {
  keep_entries(mounts, [](const Json& mount) { return at(mount, "/name") != tools_volume; });
  for (Json& mount : mounts) {
    if (!making.is_read_only(text_at(mount, "/name"))) continue;
    mount["readOnly"] = true;
    mount.erase("mountPropagation");
    mount.emplace("recursiveReadOnly", "IfPossible");
    if (mount["recursiveReadOnly"] == "Disabled") mount["recursiveReadOnly"] = "IfPossible";
  }
}

void set_devices(Json& devices, const Making& making) {
  keep_entries(devices, [&](const Json& device) { return !making.plan.stand_ins.contains(text_at(device, "/name")); });
}

// The very image that failed, even if its tag has moved or its registry is down.
void use_node_image(Json& policy, const Making& making) {
  const Json status = status_of(making.plan.pod, text_at(making.container, "/name"));
  if (policy == "Always" && !text_at(status, "/imageID").empty()) policy = "IfNotPresent";
}

// A quota may demand these two.
void only_cpu_and_memory(Json& resources, const Making& /*making*/) {
  const Json all = std::exchange(resources, nullptr);
  for (const char* pointer : {"/requests/cpu", "/requests/memory", "/limits/cpu", "/limits/memory"}) {
    if (!at(all, pointer).is_null()) resources[Json::json_pointer(pointer)] = at(all, pointer);
  }
}

constexpr std::array container_fields{
    Field{"name", keep, keep},
    Field{"image", keep, keep},
    Field{"imagePullPolicy", use_node_image, use_node_image},
    Field{"command", hold_command, drop},
    Field{"args", only_if_added, drop},
    Field{"workingDir", keep, drop},
    Field{"ports", unbind_ports, drop},
    Field{"env", set_variables, drop},
    Field{"envFrom", set_variables, drop},
    Field{"volumeMounts", set_mounts, drop},
    Field{"volumeDevices", set_devices, drop},
    Field{"resources", keep, only_cpu_and_memory},
    Field{"securityContext", keep, keep},
    // Nothing in a copy restarts, except for a sidecar.
    Field{"resizePolicy", drop, drop},
    Field{"restartPolicy", only_if_sidecar, drop},
    Field{"restartPolicyRules", drop, drop},
    // A probe that fails would end the session. The containers after a sidecar wait for its startup probe.
    Field{"livenessProbe", drop, drop},
    Field{"readinessProbe", drop, drop},
    Field{"startupProbe", only_if_sidecar, drop},
    Field{"lifecycle", only_if_added, drop},
    Field{"terminationMessagePath", keep, drop},
    Field{"terminationMessagePolicy", keep, [](Json& policy, const Making&) { policy = "FallbackToLogsOnError"; }},
    Field{"stdin", keep, drop},
    Field{"stdinOnce", keep, drop},
    Field{"tty", keep, drop},
};

// Each stays in its list, and so starts in the original's order. But a held sidecar would keep all later ones from
// starting, and a pod needs one ordinary container.
std::vector<Json> arrange(const Plan& plan, Purpose purpose, bool init) {
  std::array<std::vector<Json>, 2> lists;
  auto& [ordinary, early] = lists;
  const std::size_t init_count = at(plan.pod, "/spec/initContainers").size();
  for (std::size_t index = 0; const Json& container : containers_of(plan.pod)) {
    const bool is_held = text_at(container, "/name") == plan.container;
    const bool is_early = index++ < init_count && !(is_held && at(container, "/restartPolicy") == "Always");
    if (is_held || (purpose == Purpose::copy && plan.has(text_at(container, "/name")))) {
      (is_early ? early : ordinary).push_back(container);
    }
  }
  if (ordinary.empty()) {
    ordinary.push_back(early.back());
    early.pop_back();
  }
  return init ? early : ordinary;
}

template <bool Init>
void set_containers(Json& list, const Making& making) {
  list = nullptr;
  for (const Json& container : arrange(making.plan, making.purpose, Init)) {
    list.push_back(
        make_fields(container, container_fields, {making.plan, making.purpose, making.annotations, container, Init}));
  }
}

// With a source that is not read-only too, the kubelet would change the files' group and SELinux label.
void set_volumes(Json& volumes, const Making& making) {
  const Plan& plan = making.plan;
  const std::set<std::string> of_held = volumes_used_by(container_named(plan.pod, plan.container));
  const std::set<std::string> always_writable{"hostPath", "flocker", "photonPersistentDisk", "vsphereVolume"};
  volumes = nullptr;
  for (Json volume : volumes_of_copy(plan)) {
    const std::string name = text_at(volume, "/name");
    if (plan.stand_ins.contains(name)) volume = {{"name", name}, {"emptyDir", Json::object()}};
    if (making.is_read_only(name) && !always_writable.contains(kind_of(volume))) {
      volume[kind_of(volume)]["readOnly"] = true;
    }
    if (of_held.contains(name)) make_optional(volume);
    show_original_in_files(volume, plan, making.annotations);
    volumes.push_back(volume);
  }
}

void only_used_claims(Json& claims, const Making& making) {
  std::set<std::string> used;
  for (const Json& container : containers_of(making.plan.pod)) {
    if (!making.plan.has(text_at(container, "/name"))) continue;
    for (const Json& claim : at(container, "/resources/claims")) used.insert(text_at(claim, "/name"));
  }
  keep_entries(claims, [&](const Json& claim) { return used.contains(text_at(claim, "/name")); });
}

// With nothing to save, a command that ignores SIGTERM need not hold up the copy's deletion.
void set_grace(Json& seconds, const Making& making) {
  const bool may_save = making.purpose == Purpose::copy && (making.plan.writable || !making.plan.added.empty());
  if (!may_save && (!seconds.is_number() || seconds > longest_idle_grace_seconds)) seconds = longest_idle_grace_seconds;
}

// The original's node has the image. It may be the only one with its volumes, too. Terms about other pods would send
// the copy away from the original, and cannot be sent again once the API server has filled in their matchLabelKeys.
void set_affinity(Json& affinity, const Making& making) {
  const Json for_nodes = at(affinity, "/nodeAffinity");
  affinity = for_nodes.is_null() ? Json() : Json{{"nodeAffinity", for_nodes}};
  const Json& node = making.original("nodeName");
  if (node.is_null()) return;
  const Json term{{"matchFields", Json::array({{{"key", "metadata.name"}, {"operator", "In"}, {"values", {node}}}})}};
  const auto is_on_node = [&](const Json& volume) { return is_live(making.plan, text_at(volume, "/name")); };
  if (making.purpose == Purpose::copy && std::ranges::any_of(volumes_of_copy(making.plan), is_on_node)) {
    affinity["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"] =
        Json::array({term});
  } else {
    affinity["nodeAffinity"]["preferredDuringSchedulingIgnoredDuringExecution"].push_back(
        {{"weight", 100}, {"preference", term}});
  }
}

// A container that was added would take the original's ports on the node.
void only_if_alone(Json& value, const Making& making) {
  if (!making.plan.added.empty()) value = nullptr;
}

// On the node's network, ClusterFirst means the node's name servers.
void set_dns_policy(Json& policy, const Making& making) {
  if (making.original("hostNetwork") == true && (policy.is_null() || policy == "ClusterFirst")) policy = "Default";
}

void set_hostname(Json& hostname, const Making& making) {
  const std::string name = text_at(making.plan.pod, "/metadata/name");
  const bool is_label = name.size() < 64 && name.find('.') == std::string::npos;
  if (hostname.is_null() && is_label && making.original("hostNetwork") != true) hostname = name;
}

// A headless Service would give the copy's address out under the original's name.
void only_if_unselected(Json& value, const Making& making) {
  if (making.plan.may_be_selected) value = nullptr;
}

void set_priority_class(Json& name, const Making& making) {
  name = making.plan.rank.priority_class.empty() ? Json() : Json(making.plan.rank.priority_class);
}

void only_if_bound(Json& node, const Making& making) {
  if (!making.plan.rank.skips_scheduler) node = nullptr;
}

void never_restart(Json& policy, const Making& /*making*/) { policy = "Never"; }
void limit_session(Json& seconds, const Making& /*making*/) { seconds = longest_session_seconds; }
void never_ready(Json& gates, const Making& /*making*/) { gates = Json::array({{{"conditionType", "podinit/ready"}}}); }
void for_architecture(Json& selector, const Making& making) {
  selector["kubernetes.io/arch"] = making.plan.architecture;
}

constexpr std::array pod_fields{
    Field{"initContainers", set_containers<true>, drop},
    Field{"containers", set_containers<false>, set_containers<false>},
    Field{"ephemeralContainers", drop, drop},
    Field{"volumes", set_volumes, drop},
    Field{"resources", keep, keep},
    Field{"resourceClaims", only_used_claims, drop},
    Field{"restartPolicy", never_restart, never_restart},
    Field{"terminationGracePeriodSeconds", set_grace, set_grace},
    Field{"activeDeadlineSeconds", limit_session, limit_session},
    Field{"readinessGates", never_ready, never_ready},

    // Who it runs as, and in which sandbox.
    Field{"serviceAccountName", keep, keep},
    Field{"serviceAccount", keep, keep},
    Field{"automountServiceAccountToken", keep, turn_off},
    Field{"imagePullSecrets", keep, keep},
    Field{"securityContext", keep, keep},
    Field{"runtimeClassName", keep, keep},
    Field{"os", keep, keep},
    Field{"hostUsers", keep, keep},
    Field{"hostPID", keep, drop},
    Field{"hostIPC", keep, drop},
    Field{"shareProcessNamespace", keep, drop},

    Field{"hostNetwork", only_if_alone, drop},
    Field{"dnsPolicy", set_dns_policy, drop},
    Field{"dnsConfig", keep, drop},
    Field{"hostAliases", keep, drop},
    Field{"enableServiceLinks", keep, turn_off},
    Field{"hostname", set_hostname, drop},
    Field{"hostnameOverride", keep, drop},
    Field{"subdomain", only_if_unselected, drop},
    Field{"setHostnameAsFQDN", keep, drop},

    // Where it runs. It waits for no group, and displaces no other pod. Admission fills in the last three.
    Field{"nodeName", only_if_bound, only_if_bound},
    Field{"nodeSelector", for_architecture, for_architecture},
    Field{"affinity", set_affinity, set_affinity},
    Field{"tolerations", keep, keep},
    Field{"schedulerName", keep, keep},
    Field{"schedulingGates", drop, drop},
    Field{"schedulingGroup", drop, drop},
    Field{"workloadRef", drop, drop},
    Field{"topologySpreadConstraints", drop, drop},
    Field{"priorityClassName", set_priority_class, set_priority_class},
    Field{"preemptionPolicy", drop, drop},
    Field{"priority", drop, drop},
    Field{"overhead", drop, drop},
};

}  // namespace

Json make_spec(const Plan& plan, Purpose purpose, Json& annotations) {
  return make_fields(plan.pod.at("spec"), pod_fields, {plan, purpose, annotations});
}

std::set<std::string> unknown_fields(const Plan& plan) {
  std::set<std::string> unknown;
  const auto look_through = [&](const Json& object, std::span<const Field> fields) {
    for (const auto& entry : object.items()) {
      if (std::ranges::none_of(fields, [&](const Field& field) { return entry.key() == field.name; })) {
        unknown.insert(entry.key());
      }
    }
  };
  look_through(plan.pod.at("spec"), pod_fields);
  for (const Json& container : containers_of(plan.pod)) {
    if (plan.has(text_at(container, "/name"))) look_through(container, container_fields);
  }
  return unknown;
}

}  // namespace plugin
