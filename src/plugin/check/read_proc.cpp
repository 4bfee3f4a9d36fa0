#include "plugin/check/read_proc.h"

#include <algorithm>
#include <filesystem>

#include "plugin/check/inits.h"
#include "plugin/check/stop_terms.h"
#include "plugin/kube/exec.h"
#include "plugin/kube/pod.h"

namespace plugin {
namespace {

constexpr int cat_rounds = 5;
constexpr std::size_t most_in_a_round = 50;
constexpr const char* partial_mark = "partial\n";

// Prints what Snapshot::add reads, for up to 400 processes and never for its own. $1 is the separator's file. Where $2
// is set, the PID namespace has other containers' processes too, and ours are those in our cgroup.
constexpr const char* list_processes = R"(command -v cat >/dev/null || exit 127
cgroup_of() { cgroup=; while read -r line; do cgroup=$cgroup$line; done <"$1/cgroup"; }
cgroup_of /proc/$$ 2>/dev/null
ours=$cgroup files= count=0
for one in /proc/[0-9] /proc/[0-9][0-9]*; do
  case $one in /proc/$$ | *\]*) continue;; esac
  case $2 in ?*) cgroup_of "$one" 2>/dev/null; case $cgroup in "$ours") ;; *) continue;; esac;; esac
  case $((count += 1)) in 401) echo partial >&2; break;; esac
  files="$files $1 $one/stat $1 $one/status $1 $one/wchan $1 $one/cmdline $1"
done
exec cat "$1" /proc/self/stat $files)";

struct Entrance {
  const Kubectl& kubectl;
  const Json& pod;
  const Json& container;

  [[nodiscard]] Output exec(const Words& command) const {
    const std::string name = text_at(pod, "/metadata/name");
    const Words where{
        "exec", "--namespace=" + text_at(pod, "/metadata/namespace"), name, "-c", text_at(container, "/name"), "--"};
    Output output = kubectl.attempt(where + command, {.limit = brief_limit, .most_bytes = std::size_t{4} << 20U});
    if (is_forbidden(output)) throw Forbidden("cannot enter pod " + name + ": " + reason_of(output));
    if (output.was_cut) output.out.clear();
    return output;
  }
};

std::vector<Words> likely_shells(const Json& container) {
  std::vector<Words> shells{{"sh"}};
  if (const std::string program = text_at(container, "/command/0"); is_podinit(program)) {
    shells.push_back({std::filesystem::path(program).replace_filename("podinit-shell"), "sh"});
  }
  return shells;
}

Words cat_command(const std::vector<podinit::Pid>& pids) {
  Words command{"cat", separator_file, "/proc/self/stat"};
  for (const podinit::Pid pid : pids) {
    for (std::string file : process_files) {
      if (const std::size_t place = file.find("PID"); place != std::string::npos) {
        file.replace(place, 3, std::to_string(pid));
      }
      command.insert(command.end(), {separator_file, "/proc/" + std::to_string(pid) + "/" + file});
    }
  }
  return command;
}

// cat cannot list a folder, so it goes down from PID 1, one generation a call, as far as the verdict needs.
Output descend_by_cat(const Entrance& entrance, Snapshot& snapshot) {
  Output output;
  std::vector<podinit::Pid> wanted{1};
  for (int round = 0; round < cat_rounds && !wanted.empty() && wanted.size() <= most_in_a_round; ++round) {
    output = entrance.exec(cat_command(wanted));
    snapshot.add(output.out);
    snapshot.is_partial = snapshot.is_partial || output.status != 0;
    std::vector<podinit::Pid> next;
    for (const podinit::Pid pid : wanted) {
      const Seen* parent = snapshot.find(pid);
      if (parent == nullptr || (!parent->is_shell() && init_of(*parent) == Init::none)) continue;
      next.insert(next.end(), parent->child_pids.begin(), parent->child_pids.end());
    }
    wanted = next;
  }
  snapshot.is_partial = snapshot.is_partial || !wanted.empty();
  return output;
}

std::string why_unread(const Output& output, bool is_shared) {
  constexpr std::size_t longest = 200;
  if (lacks_program(output)) return is_shared ? "the image lacks sh or cat" : "the image has no cat";
  if (output.status == 0 && !output.was_cut) return "its answer is not that of /proc";
  return printable(reason_of(output).substr(0, longest));
}

}  // namespace

Snapshot read_proc(const Kubectl& kubectl, const Json& pod, const Json& container) {
  const Entrance entrance{kubectl, pod, container};
  const bool is_shared = shares_pids(pod);
  Snapshot snapshot;
  Output output;
  for (const Words& shell : likely_shells(container)) {
    output = entrance.exec(shell + Words{"-c", list_processes, "sh", separator_file, is_shared ? "shared" : ""});
    snapshot.has_shell = !lacks_program(output);
    if (snapshot.has_shell) break;
  }
  if (snapshot.has_shell) {
    snapshot.is_partial = output.err.find(partial_mark) != std::string::npos;
    // cat fails with 1 where a process has ended meanwhile. kubectl does too where it has lost the rest of the answer.
    const bool is_whole = output.status == 0 || output.err.find("with exit code 1\n") != std::string::npos;
    if (is_whole) snapshot.add(output.out);
  } else if (!is_shared) {
    output = descend_by_cat(entrance, snapshot);
  }
  if (snapshot.first(is_shared) == nullptr) {
    snapshot.why_unread = snapshot.processes.empty() ? why_unread(output, is_shared) : "its first process is not seen";
  }
  return snapshot;
}

}  // namespace plugin
