# shellcheck shell=bash
# What the labs share. A lab runs its daemons in network, mount, PID, IPC and UTS namespaces of its own,
# with no link to the outside. It sets $dir, sources this file, and defines:
#   install_programs   puts what it runs under $dir
#   write_config       fills $state, which "down" discards
#   serve ARG...       starts the daemons, inside the namespaces
#   await_ready ARG... returns once they answer

# shellcheck source=scripts/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../../scripts/lib/common.sh"

dir=$(realpath -m "$dir")
lab=${0##*/}
state=$dir/state
cgroup=$lab-$(cksum <<<"$dir" | cut -d' ' -f1)
PATH=$dir/conda/bin:$dir/debs/usr/bin:$dir/debs/usr/sbin:$PATH

# A process id can be reused; together with its start time it names one process.
started_at() { sed 's/.*) //' "/proc/$1/stat" 2>/dev/null | awk '$1 != "Z" { print $20 }'; }

# Succeeds if the lab is up, and sets pid to the lab's first process.
running() {
  local since
  [[ -s $state/pid ]] && read -r pid since <"$state/pid" && [[ $(started_at "$pid") == "$since" ]]
}

need_root() { ((EUID == 0)) || die "must run as root"; }
need_up() { running || die "the lab is down"; }
need_executable() { [[ -f $1 && -x $1 ]] || die "not an executable file: $1"; }
hierarchies() { findmnt -rn -t cgroup,cgroup2 -o TARGET; }

# Runs a client on the lab's network. Replaces the calling shell, so that signals reach the client itself.
enter() {
  need_up
  exec nsenter -t "$pid" -n "$@"
}

# await WHAT COMMAND...: repeats COMMAND until it succeeds, for up to two minutes.
await() {
  local what=$1 end=$((SECONDS + 120))
  shift
  until ("$@") &>/dev/null; do
    [[ ! -s $state/pid ]] || running || die "the lab stopped; see $dir/logs"
    ((SECONDS < end)) || die "timed out waiting for $what; see $dir/logs"
    sleep 0.2
  done
}

claim_folder() {
  [[ $dir =~ ^[[:alnum:]/._-]{2,70}$ ]] || die "the lab's folder needs a short, plain name"
  [[ ! $dir =~ ^/(run|var/lib|var/log)(/|$) ]] || die "$dir would be hidden inside the lab"
  mkdir -p "$dir"
  [[ -O $dir ]] || die "$dir belongs to another user"
  [[ -e $dir/.$lab || -z $(ls -A "$dir") ]] || die "$dir is not empty and is not a lab's folder"
  chmod 700 "$dir"
  touch "$dir/.$lab"
}

# Unpacks packages under $dir/debs. Installing them would start system services.
unpack_packages() {
  local package
  cd "$dir" || return
  for package; do
    [[ ! -e debs/$package.unpacked ]] || continue
    apt-get -q download "$package" || { apt-get -q update || true; apt-get -q download "$package"; }
    dpkg -x "$package"_*.deb debs
    rm "$package"_*.deb
    touch "debs/$package.unpacked"
  done
}

# Leaves the machine's sysctls and cgroups read-only, apart from the lab's own network settings and cgroup subtree.
confine() {
  local hierarchy
  ip link set lo up
  for hierarchy in $(hierarchies); do
    mkdir -p "$hierarchy/$cgroup"
    mount --bind "$hierarchy/$cgroup" "$hierarchy/$cgroup"
    mount -o remount,bind,ro "$hierarchy"
  done
  mount --bind /proc/sys /proc/sys
  mount --bind /proc/sys/net /proc/sys/net
  mount -o remount,bind,ro /proc/sys
  mount --bind "$state/resolv.conf" /etc/resolv.conf
  # The daemons have some socket locations built in.
  mount -t tmpfs -o mode=755 tmpfs /run
}

# A shell's background jobs ignore SIGINT and SIGQUIT; containers must not inherit that.
daemon() { env --default-signal "$@" &>"$dir/logs/$1.log" & }

# The lab's first process. When it ends, the kernel ends the rest of the lab.
inside() {
  local outer
  (($$ == 1)) || usage
  read -r outer _ </proc/self/stat
  echo "$outer $(started_at "$outer")" >"$state/pid"
  mount -t proc proc /proc
  confine
  serve "$@"
  wait -n
}

install() {
  claim_folder
  install_programs
}

up() {
  ! running || die "already up; take it down first"
  install
  down
  mkdir -p "$dir/logs" "$state"
  echo "nameserver 127.0.0.1" >"$state/resolv.conf"
  write_config

  trap down EXIT
  env -i -C / PATH="$PATH" HOME="$state" DOCKER_LAB_DIR="$dir" KUBE_LAB_DIR="$dir" \
    setsid -f unshare --net --mount --pid --ipc --uts --fork --kill-child \
    bash "$(realpath "$0")" inside "$@" </dev/null &>"$dir/logs/lab.log"
  await "the namespaces" running
  await_ready "$@"
  trap - EXIT
  say "up, with its logs in $dir/logs"
}

# in_cgroups EXPRESSION...: runs find over the lab's subtree of each hierarchy.
in_cgroups() {
  local hierarchy
  for hierarchy in $(hierarchies); do
    [[ ! -d $hierarchy/$cgroup ]] || find "$hierarchy/$cgroup" "$@"
  done
}

down() {
  [[ -e $dir/.$lab && -O $dir ]] || return 0
  if running; then
    kill -KILL "$pid"
    # A paused container cannot die until it is thawed.
    # shellcheck disable=SC2016
    in_cgroups -name freezer.state -exec sh -c 'echo THAWED >"$1"' sh {} \;
    for _ in {1..300}; do running || break; sleep 0.1; done
    ! running || die "process $pid did not end"
  fi
  in_cgroups -depth -type d -delete
  rm -rf --one-file-system "$state"
}
