#include "plugin/debug/debug.h"

#include <iostream>

#include "plugin/debug/banner.h"
#include "plugin/debug/entrypoint.h"
#include "plugin/debug/planning.h"
#include "plugin/debug/volumes.h"
#include "plugin/kube/binaries.h"
#include "plugin/kube/podinit.h"
#include "plugin/kube/startup.h"
#include "plugin/util/terminal.h"

namespace plugin {
namespace {

// The container runs a moment before its podinit listens. This also shows the command with its variables expanded.
Json await_podinit(const Kubectl& kubectl, const Podinit& podinit) {
  const Clock::time_point give_up_at = Clock::now() + std::chrono::seconds(10);
  for (;; pause_briefly()) {
    const Output output = kubectl.attempt(podinit.exec({}, {"status", "--json"}));
    if (output.status == 0) return Json::parse(output.out);
    require_permission(output, podinit.pod);
    if (Clock::now() > give_up_at) throw Failure("cannot enter pod " + podinit.pod + ": " + reason_of(output));
  }
}

void await_copy(const Kubectl& kubectl, const Plan& plan) {
  try {
    await_container(kubectl, plan.name, plan.container, Until::running);
  } catch (const Failure& failure) {
    const std::string reason = failure.what();
    if (reason.find(": a node: ") != std::string::npos) throw Failure(reason + "; a copy preempts no pod");
    if (!plan.rank.skips_scheduler || reason.find(": its node: ") == std::string::npos) throw;
    throw Failure(reason +
                  "; the copy may use another node only if you may list priorityclasses, so that it preempts no pod");
  }
}

// So that the cluster deletes a ConfigMap with the pod. Where that is not allowed, the label finds it.
void tie_to_pod(const Kubectl& kubectl, const Json& map, const Json& pod) {
  const std::string name = text_at(pod, "/metadata/name");
  const Json owner{{"apiVersion", "v1"}, {"kind", "Pod"}, {"name", name}, {"uid", at(pod, "/metadata/uid")}};
  const Json patch{{"metadata", {{"ownerReferences", Json::array({owner})}}}};
  static_cast<void>(
      kubectl.attempt({"patch", "configmap", text_at(map, "/metadata/name"), "--type", "merge", "-p", patch.dump()}));
}

// Where the cluster refuses it, says what else may get the user a shell.
Json create_or_advise(Cleanup& cleanup, const Json& object, const DebugOptions& options) {
  try {
    return cleanup.create(object);
  } catch (const Failure& failure) {
    const std::string reason = failure.what();
    if (reason.find("quota") != std::string::npos) {
      throw Failure(reason + "; kubectl podinit attach " + options.target + " needs no new pod");
    }
    if (reason.find("label") != std::string::npos) throw Failure(reason + "; --label KEY=VALUE adds a label");
    throw;
  }
}

// Two servers on one volume can destroy its data.
void confirm_writing(const Plan& plan) {
  const Words volumes = endangered_volumes(plan);
  if (volumes.empty()) return;
  const std::string danger = "pod " + text_at(plan.pod, "/metadata/name") + " is running on the volume" +
                             (volumes.size() > 1 ? "s " : " ") + join(volumes, ", ") +
                             ", and a second writer can destroy the data there";
  if (!can_ask()) throw Failure(danger + "; stop that pod first, leave out --writable, or add --yes");
  if (!user_agrees(danger + ". Let the copy write all the same?")) throw Failure("nothing was created");
}

std::vector<Json> make_tools(const Plan& plan, const std::filesystem::path& plugin) {
  std::vector<Json> maps = make_config_maps(plan, read_binaries(plugin, plan.architecture));
  maps.front()["data"][stub_key] = stub_script();
  return maps;
}

// Says each only once.
void tell_of_failures(const Kubectl& kubectl, const Plan& plan, std::set<std::string>& told) {
  if (plan.added.empty()) return;
  for (const std::string& line : describe_failures(plan, kubectl.get_if_possible({"pod", plan.name}))) {
    if (told.insert(line).second) say(line);
  }
}

}  // namespace

Words learn_command(const Kubectl& kubectl, const Json& pod, const std::string& container,
                    const std::string& architecture, const std::filesystem::path& plugin) {
  try {
    const Plan plan = plan_bare_pods(kubectl, pod, container, architecture);
    const std::vector<Json> maps = make_tools(plan, plugin);
    Cleanup cleanup(kubectl, std::chrono::seconds(0));
    for (const Json& map : maps) cleanup.create(map);
    return command_from_cluster(kubectl, cleanup, plan, "a `command:`");
  } catch (const Failure& failure) {
    throw Failure("cannot learn the ENTRYPOINT of container " + container + ": " + failure.what() +
                  "; give it a `command:`, or make its image readable to crane, skopeo or docker");
  }
}

int debug(const Kubectl& kubectl, const DebugOptions& options, const std::filesystem::path& plugin) {
  auto [plan, notes] = plan_copy(kubectl, options);
  notes = describe_copy(plan) + notes;
  if (options.dry_run) {
    if (plan.command.empty()) say("the image's ENTRYPOINT is left out: finding it takes two pods");
    for (const std::string& note : notes) say(note);
    std::cout << make_copy(plan).dump(2) << '\n';
    return 0;
  }

  if (!options.yes) confirm_writing(plan);
  const std::vector<Json> maps = make_tools(plan, plugin);
  Cleanup cleanup(kubectl,
                  std::chrono::seconds(make_copy(plan).at("spec").value("terminationGracePeriodSeconds", 30L)));
  for (const Json& map : maps) create_or_advise(cleanup, map, options);
  try {
    if (plan.command.empty()) plan.command = command_from_cluster(kubectl, cleanup, plan, "-- COMMAND");
  } catch (const Failure& failure) {
    // The copy may start all the same, and says why if it does not.
    notes.push_back(std::string("the image's ENTRYPOINT is unknown: ") + failure.what() +
                    "; give it after --, as in kubectl podinit debug POD -- COMMAND");
  }
  const Json copy = create_or_advise(cleanup, make_copy(plan), options);
  say("waiting for container " + plan.container + " of the copy, " + plan.name + ", to start");
  for (const Json& map : maps) tie_to_pod(kubectl, map, copy);
  await_copy(kubectl, plan);
  const Podinit podinit{plan.name, plan.container, std::string(tools_folder) + "/podinit"};
  const Json status = await_podinit(kubectl, podinit);

  for (const std::string& note : notes) say(note);
  std::set<std::string> told;
  tell_of_failures(kubectl, plan, told);
  if (options.keep) {
    Words deletion{"delete", "pod/" + plan.name};
    for (const Json& map : maps) {
      cleanup.keep(map);
      deletion.push_back("configmap/" + text_at(map, "/metadata/name"));
    }
    cleanup.keep(copy);
    say("the copy stays for up to 8 hours; to delete it: " + kubectl.shown(deletion));
  }
  if (!options.script) show_banner(plan, words_at(status, "/command"), options.keep);
  const int ended = podinit.run(kubectl, options.script ? Words{"shell", "-c", *options.script} : Words{"shell"});
  tell_of_failures(kubectl, plan, told);
  if (!options.keep) say("deleting " + plan.name);
  return ended;
}

}  // namespace plugin
