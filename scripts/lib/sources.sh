# shellcheck shell=bash disable=SC2154 # common.sh sets the variables
# The cache of Debian's source packages from which the static programs are built. It holds one version of each.

readonly libraries=(musl libcap2 libseccomp json-c mbedtls)
readonly source_packages=("${libraries[@]}" busybox)
readonly source_folder=${PODINIT_BUILD_SOURCES:-$cache/sources}
# They are Debian 13's on every host: libseccomp can deny only the calls that it knows. Debian 13 lacks upstream's
# security fixes for these two, so they come from testing, as long as that has a version of the same series.
readonly stable_suite=trixie testing_suite=forky
declare -rA from_testing=([libseccomp]=2. [mbedtls]=3.6.)
declare -rA fixed_in=([libseccomp]=2.6.1 [mbedtls]=3.6.7)

cached_version() { cat "$source_folder/$1"_*.dsc 2>/dev/null | sed -n 's/^Version: //p' | head -n 1; }

# suite_apt STATE PROGRAM ARG...: apt-get or apt-cache, for the sources in STATE/sources.list.
suite_apt() {
  apt_program=$2 private_apt "$1" -o "Dir::Etc::sourcelist=$1/sources.list" -o Dir::Etc::sourceparts=/dev/null \
    -o Acquire::Retries=2 -o Acquire::http::Timeout=15 -o Acquire::AllowInsecureRepositories=false \
    -o APT::Get::AllowUnauthenticated=false "${@:3}"
}

# read_suite STATE ADDRESS SUITE: fetches its signed index, against which apt checks every file.
read_suite() {
  mkdir -p "$1"
  echo "deb-src [signed-by=$debian_keyring] $2 $3 main" >"$1/sources.list"
  suite_apt "$1" apt-get update --error-on=any
}

# take_if_newer STATE PACKAGE [SERIES]: replaces the cache's version with that suite's newest. Fails if that cannot be had.
take_if_newer() {
  local version best files=$1/files
  best=$(cached_version "$2")
  for version in $(suite_apt "$1" apt-cache showsrc --only-source "$2" 2>/dev/null | sed -n 's/^Version: //p'); do
    [[ $version == "${3:-}"* ]] && dpkg --compare-versions "$version" gt "$best" && best=$version
  done
  [[ $best != "$(cached_version "$2")" ]] || return 0
  rm -rf "$files"
  mkdir "$files"
  (cd "$files" && suite_apt "$1" apt-get source --download-only --only-source "$2=$best") ||
    { echo "lacking: $2 $best"; return 1; }
  rm -f "$source_folder/$2"_*
  # The .dsc last, since it stands for the whole package.
  mv "$files"/*.tar.* "$source_folder" && mv "$files"/*.dsc "$source_folder"
}

# Fails unless Debian 13's index could be read. A mirror may lack the other two, or a package's files.
fetch_sources() {
  local state=$cache/sources.new mirror package
  rm -rf "$state"
  mirror=$(debian_mirror) && read_suite "$state/stable" "$mirror" "$stable_suite" || return 1
  read_suite "$state/security" "${mirror%/}-security" "$stable_suite-security" || echo "lacking: $stable_suite-security"
  read_suite "$state/testing" "$mirror" "$testing_suite" || echo "lacking: $testing_suite"
  for package in "${source_packages[@]}"; do
    [[ -z ${from_testing[$package]:-} ]] || take_if_newer "$state/testing" "$package" "${from_testing[$package]}" || true
    take_if_newer "$state/security" "$package" || true
    take_if_newer "$state/stable" "$package" || true
  done
  rm -rf "$state"
}

# Fails if the mirror does not answer. Either way, the next look is a day later.
refresh_sources() {
  local log=$cache/sources.log status=0 lacking
  need_packages debian-archive-keyring
  mkdir -p "$source_folder"
  say "looking for the newest source packages"
  fetch_sources &>"$log" || status=$?
  lacking=$(sed -n 's/^lacking: //p' "$log" | paste -sd, | sed 's/,/, /g')
  [[ -z $lacking ]] || say "the mirror lacks $lacking, so the build may lack a security fix; $log has the details"
  ((status == 0)) || say "the mirror does not answer; $log has the details"
  touch "$cache/sources.checked"
  return "$status"
}

# Prints each package that is older than its security fix, or than a version that the last refresh could not get.
old_libraries() {
  local package wanted cached
  for package in "${source_packages[@]}"; do
    cached=$(cached_version "$package")
    for wanted in ${fixed_in[$package]:-} $(sed -n "s/^lacking: $package //p" "$cache/sources.log" 2>/dev/null); do
      ! dpkg --compare-versions "$cached" lt "$wanted" || { echo "  $package is $cached, and $wanted is wanted"; break; }
    done
  done
}

missing_sources() {
  local package
  for package in "${source_packages[@]}"; do [[ -n $(cached_version "$package") ]] || echo "$package"; done
}

# with_sources_locked COMMAND...
with_sources_locked() {
  mkdir -p "$cache"
  { flock 7; "$@"; } 7>"$cache/sources.lock"
}

refresh_sources_if_due() {
  [[ -n $(missing_sources) || -z $(find "$cache/sources.checked" -mtime 0 2>/dev/null) ]] || return 0
  refresh_sources || true
}

need_sources() {
  [[ -n ${PODINIT_BUILD_SOURCES:-} ]] || with_sources_locked refresh_sources_if_due
  [[ -z $(missing_sources) ]] || die "$source_folder lacks the source of: $(missing_sources | xargs)"
}

# unpack_source PACKAGE FOLDER: with any patches of packaging/PACKAGE, each of which has to fit exactly.
unpack_source() {
  local patch
  dpkg-source --no-copy -x "$source_folder/$1"_*.dsc "$2"
  for patch in "$root/packaging/$1"/*.patch; do
    [[ -e $patch ]] || continue
    patch -d "$2" -p1 --force --fuzz=0 <"$patch" || die "${patch#"$root"/} does not fit this version of $1"
  done
}
