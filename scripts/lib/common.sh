# shellcheck shell=bash
# What the scripts share: where things are, and how Debian packages get installed.

say() { echo "${0##*/}: $*" >&2; }
die() { say "$@"; exit 1; }

# First of all, since another system's bash may not even read the rest.
# shellcheck source=/dev/null
case $([[ ! -r /etc/os-release ]] || { . /etc/os-release && echo "${ID:-} ${VERSION_ID:-}"; }) in
  "debian 12" | "debian 13") ;;
  *) die "the scripts need Debian 12 or 13. On this system, use one of:
  docker build -t podinit -f Containerfile .                   # the static init, with any engine
  meson setup out -Dtests=disabled && meson compile -C out     # on Linux; CONTRIBUTING.md lists the packages" ;;
esac

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/podinit
PATH=$PATH:/usr/sbin:/sbin
export root cache
# shellcheck source=scripts/lib/architectures.sh
. "$root/scripts/lib/architectures.sh"
# shellcheck source=scripts/lib/debian.sh
. "$root/scripts/lib/debian.sh"
# shellcheck source=scripts/lib/sources.sh
. "$root/scripts/lib/sources.sh"

# What the plugin's meson folder needs, beside a compiler.
# shellcheck disable=SC2034
readonly plugin_packages=(meson ninja-build pkgconf nlohmann-json3-dev libcli11-dev)

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    command -v sudo >/dev/null || die "this needs root, and there is no sudo: $*"
    sudo "$@"
  fi
}

# quietly LOG COMMAND...: runs COMMAND with its output in LOG, and shows the end of that if it fails.
quietly() {
  local log=$1 status
  shift
  mkdir -p "$(dirname "$log")"
  # Not under "if" or "||": either would switch errexit off inside a shell function.
  set +e
  (set -e; "$@") &>"$log"
  status=$?
  set -e
  ((status == 0)) || { tail -n 40 "$log" >&2; die "$1 failed; the whole output is in $log"; }
}

# Installs those of the named packages that are missing.
need_packages() {
  local package present missing=() how=""
  # With what installed packages provide: another vendor's nodejs brings npm, and conflicts with Debian's.
  present=$(dpkg-query -Wf '${db:Status-Status} ${Package} ${Provides}\n' | sed -n 's/^installed //p' | tr -s ' ,' '\n')
  for package in $(printf '%s\n' "$@" | sort -u); do
    grep -qxF "$package" <<<"$present" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || how=" with sudo"
  say "installing$how (this may take some minutes): ${missing[*]}"
  as_root true
  quietly "$cache/apt.log" install_packages "${missing[@]}"
}

install_packages() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -y -q -o DPkg::Lock::Timeout=300)
  # One unreachable third-party source fails the update, but need not fail the install.
  as_root "${apt[@]}" update || true
  as_root "${apt[@]}" install --no-install-recommends "$@"
}

# set_up_release FOLDER SYSROOT OPTION...: a meson folder for the static podinits.
set_up_release() {
  # Without b_ndebug, newer mesons turn on the assertions of libstdc++, which is not linked.
  quietly "$1-setup.log" meson setup "$1" --cross-file "$2/meson.ini" -Dtests=disabled -Dplugin=disabled -Dtls=enabled \
    -Dwerror=true -Db_lto=true -Db_ndebug=true -Doptimization=plain "${@:3}"
}

# build_checks TARGET...: builds these targets of the tests, with the host's toolchain, in $checks.
checks=$root/build/check
build_checks() {
  # With the plugin's, since meson looks for them only once, whichever target is wanted first.
  need_packages g++ doctest-dev libcap-dev libseccomp-dev libjson-c-dev "${plugin_packages[@]}"
  [[ -f $checks/build.ninja ]] ||
    quietly "$root/build/check-setup.log" meson setup "$checks" "$root" \
      -Dtests=enabled -Dwerror=true -Dbuildtype=plain -Db_sanitize=address,undefined -Dstatic=false
  quietly "$root/build/check-compile.log" ninja -C "$checks" "$@"
}
