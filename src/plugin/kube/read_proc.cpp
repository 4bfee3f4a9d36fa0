#include "plugin/kube/read_proc.h"

#include <algorithm>
#include <filesystem>

#include "plugin/kube/exec.h"
#include "plugin/kube/pod.h"

namespace plugin {
namespace {

constexpr int cat_rounds = 5;
constexpr std::size_t most_in_a_round = 50;
constexpr const char* no_file = "/dev/null";

// Prints what ProcText::add reads. $0 is this script, $1 the separator's file, $2 the Entrance's kin, $3 "watch" or
// not, $4 a pattern for descriptors, and the rest are the shared files, each after the separator's.
//
// The arguments of a process in uninterruptible sleep are left out, since reading them might block. A command that
// starts during the watch may live for a millisecond, so only builtins are quick enough to note it. dash has no builtin
// that waits so briefly. Each cat is a process of its own, because its start is the time of the look: the last line
// keeps the shell from replacing itself.
constexpr const char* list_processes = R"sh(command -v cat >/dev/null || exit 127
exec 2>/dev/null
can_glimpse() { echo | read -t 0.5 line; }
case $3$BASH in watch) unset BASH_ENV; can_glimpse || ! command -v bash >/dev/null || exec bash -c "$0" "$0" "$@";; esac
file=$1 kin=$2 depth=$3 descriptors=$4
shift 4
read -r mark <"$file"
cgroup_of() { cgroup=; while read -r line; do cgroup=$cgroup$line; done <"$1/cgroup"; }
arguments_of() { read -r line <"$1/stat" && case $line in *") D "*) false;; esac && arguments=$1/cmdline; }
list() {
  all= count=0 partial=
  for one in /proc/[0-9] /proc/[0-9][0-9]*; do
    case $one in /proc/$$ | *\]*) continue;; esac
    case $kin in ?*) cgroup_of "$one"; case $cgroup in "$ours") ;; *) continue;; esac;; esac
    case $((count += 1)) in 1001) partial=partial; break;; esac
    all="$all $one"
  done
}
glimpse() {
  seen= turns=0 noted=0
  until read -t 0.001 line || [ $((turns += 1)) -gt 4000 ]; do
    read -r line line line line last </proc/loadavg
    [ "$last" = "$seen" ] || seen=$last tries=0
    [ $((tries += 1)) -le 6 ] && [ $noted -lt 1000 ] || continue
    for one in /proc/$((last - 3)) /proc/$((last - 2)) /proc/$((last - 1)) /proc/$last; do
      arguments_of "$one" || continue
      noted=$((noted + 1))
      printf '%s\n' "$mark" "$line" "$mark" "$mark"
      while IFS= read -r -d '' word; do printf '%s\0' "$word"; done <"$arguments"
    done
  done
}
case $kin in ?*) cgroup_of "$kin"; ours=$cgroup;; esac
case $depth in watch)
  list
  files=
  for one in $all; do
    arguments_of "$one" || arguments=/dev/null
    files="$files $file $one/stat $file $one/status $file $arguments"
  done
  echo "$mark"; echo watch
  cat "$file" /proc/self/stat $files
  { sleep 2.6 || sleep 2; echo; } | if can_glimpse; then glimpse; else read -r line; fi
  echo "$mark"; echo now
esac
list
echo "$mark"; echo "$partial"
files= links= inits=
for one in $all; do
  arguments_of "$one" || arguments=/dev/null
  case $line in *"(tini"* | *"(podinit"* | *"-init) "*) inits="$inits $one";; esac
  files="$files $file $one/stat $file $arguments $file $one/status $file $one/wchan $file $one/syscall $file"
  links="$links $one/fd/$descriptors"
done
LC_ALL=C QUOTING_STYLE=literal ls -lnd $links
for one in $inits; do
  { tr '\0\n' '\n ' <"$one/environ" || tr '\0\n' '\n ' </proc/self/environ; } | while read -r line; do
    case $one in ?*) echo "env ${one#/proc/}"; one=;; esac
    case $line in TINI_* | DUMB_INIT_* | PODINIT_*) printf '%s\n' "$line";; esac
  done
done
cat "$@" $files "$file"
exit)sh";

// The tables may be large, and most verdicts of check need none.
Words shared_arguments(Depth depth) {
  Words arguments;
  for (const char* file : shared_files) {
    arguments = arguments + Words{separator_file, arguments.empty() || depth != Depth::streams ? file : no_file};
  }
  return arguments;
}

Words cat_command(const std::vector<podinit::Pid>& pids) {
  Words command = Words{"cat", separator_file} + shared_arguments(Depth::streams);
  for (const podinit::Pid pid : pids) {
    for (std::string file : process_files) {
      if (const std::size_t place = file.find("PID"); place != std::string::npos) {
        file.replace(place, 3, std::to_string(pid));
      }
      command.insert(command.end(), {separator_file, "/proc/" + std::to_string(pid) + "/" + file});
    }
  }
  return command + Words{separator_file};
}

void note_failure(ProcText& text, const Output& output, const char* missing) {
  constexpr std::size_t longest = 200;
  if (!text.empty()) return;
  text.lacks_tools = lacks_program(output);
  text.why_unread = printable(reason_of(output).substr(0, longest));
  if (output.status == 0 && !output.was_cut) text.why_unread = "its answer is not that of /proc";
  if (text.lacks_tools) text.why_unread = missing;
}

}  // namespace

Output Entrance::exec(const Words& command) const {
  const std::string name = text_at(pod, "/metadata/name");
  const Words where{"exec", "--namespace=" + text_at(pod, "/metadata/namespace"), name, "-c", container, "--"};
  Output output = kubectl.attempt(where + command, {.limit = brief_limit, .most_bytes = std::size_t{16} << 20U});
  if (is_forbidden(output)) throw Forbidden("cannot enter pod " + name + ": " + reason_of(output));
  if (output.was_cut) output.out.clear();
  return output;
}

Entrance entrance_of(const Kubectl& kubectl, const Json& pod, const Json& container) {
  Entrance entrance{kubectl, pod, text_at(container, "/name"), {Words{"sh"}}, shares_pids(pod) ? "/proc/self" : ""};
  if (const std::string program = text_at(container, "/command/0"); is_podinit(program)) {
    entrance.shells.push_back({std::filesystem::path(program).replace_filename("podinit-shell"), "sh"});
  }
  return entrance;
}

ProcText read_proc(const Entrance& entrance, Depth depth) {
  const Words arguments = Words{"-c",
                                list_processes,
                                list_processes,
                                separator_file,
                                entrance.kin,
                                depth == Depth::watch ? "watch" : "look",
                                depth == Depth::streams ? "[0-2]" : "*"} +
                          shared_arguments(depth);
  ProcText text;
  Output output;
  for (const Words& shell : entrance.shells) {
    output = entrance.exec(shell + arguments);
    text.has_shell = !lacks_program(output);
    if (text.has_shell) break;
  }
  // cat fails with 1 where a process has ended meanwhile. kubectl does too where it has lost the rest of the answer.
  if (output.status == 0 || output.err.find("with exit code 1\n") != std::string::npos) text.add(output.out);
  note_failure(text, output, "the image lacks sh or cat");
  return text;
}

ProcText read_proc_by_cat(const Entrance& entrance,
                          const std::function<bool(const podinit::ProcessFiles&)>& goes_below) {
  ProcText text;
  Output output;
  std::vector<podinit::Pid> wanted{1};
  for (int round = 0; round < cat_rounds && !wanted.empty() && wanted.size() <= most_in_a_round; ++round) {
    const std::size_t known = text.capture().processes.size();
    output = entrance.exec(cat_command(wanted));
    text.add(output.out);
    const auto found = text.capture().processes.subspan(known);
    // A kernel may lack the file of children, and then cat complains.
    text.is_partial =
        text.is_partial || found.size() != wanted.size() || output.err.find("/children") != std::string::npos;
    wanted.clear();
    for (const podinit::ProcessFiles& parent : found) {
      const auto& pids = text.children[podinit::parse_stat(parent.stat).value_or(podinit::ProcStat{}).pid];
      if (goes_below(parent)) wanted.insert(wanted.end(), pids.begin(), pids.end());
    }
  }
  text.is_partial = text.is_partial || !wanted.empty();
  note_failure(text, output, "the image has no cat");
  return text;
}

}  // namespace plugin
