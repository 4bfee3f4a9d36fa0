# shellcheck shell=bash
# What the scripts share: where things are, and how Debian packages get installed.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/podinit
PATH=$PATH:/usr/sbin:/sbin
export root cache
# shellcheck source=scripts/lib/architectures.sh
. "$root/scripts/lib/architectures.sh"

# What the plugin's meson folder needs, beside a compiler. It configures the init too.
# shellcheck disable=SC2034
readonly plugin_packages=(meson ninja-build pkgconf libcap-dev libjsmn-dev nlohmann-json3-dev libcli11-dev)

say() { echo "${0##*/}: $*" >&2; }
die() { say "$@"; exit 1; }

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
  command -v apt-get >/dev/null ||
    die "this script needs Debian; elsewhere, build with the Containerfile or with plain meson (see README.md)"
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

# fetch_sources DIR PACKAGE...: downloads source packages into DIR, from where this machine gets its
# binary ones. A private apt state leaves the machine's own untouched, and needs no root.
fetch_sources() {
  local dir=$1 state=$1/apt list parts file
  shift
  mkdir -p "$state"/{parts,lists/partial,cache}
  eval "$(apt-config shell list Dir::Etc::sourcelist/f parts Dir::Etc::sourceparts/d)"
  for file in "$list" "$parts"*.list "$parts"*.sources; do
    [[ -f $file ]] || continue
    sed -E -e '/^\s*deb-src\s/d' -e 's/^\s*deb\s/deb-src /' -e 's/^Types:.*/Types: deb-src/' \
      "$file" >"$state/parts/${file##*/}"
  done
  local apt=(apt-get -q -o Dir::Etc::sourcelist=/dev/null -o "Dir::Etc::sourceparts=$state/parts"
    -o "Dir::State::lists=$state/lists" -o "Dir::Cache=$state/cache" -o "APT::Sandbox::User=$(id -un)")
  # Third-party repositories often have no source index.
  "${apt[@]}" update || true
  (cd "$dir" && "${apt[@]}" source --download-only --only-source "$@")
  rm -rf "$state"
}

# build_checks TARGET...: builds these targets of the tests, with the host's toolchain, in $checks.
checks=$root/build/check
build_checks() {
  need_packages g++ meson ninja-build doctest-dev libcap-dev libseccomp-dev libjsmn-dev
  [[ -f $checks/build.ninja ]] ||
    quietly "$root/build/check-setup.log" meson setup "$checks" "$root" \
      -Dtests=enabled -Dwerror=true -Dbuildtype=plain -Db_sanitize=address,undefined
  quietly "$root/build/check-compile.log" ninja -C "$checks" "$@"
}
