# shellcheck shell=bash disable=SC2154 # common.sh sets the variables
# What is taken from Debian's archive without being installed. Needs no root, and leaves the machine's apt state alone.

readonly debian_keyring=/usr/share/keyrings/debian-archive-keyring.gpg
# The libraries and BusyBox are those of Debian 13 on every host: libseccomp can deny only the calls that it knows.
readonly source_suite=trixie source_packages=(musl libcap2 libseccomp mbedtls busybox)
readonly source_folder=$cache/sources-$source_suite

# private_apt STATE ARG...: apt-get, with its lists and its cache in the folder STATE.
private_apt() {
  mkdir -p "$1"/{lists,cache/archives}/partial
  apt-get -q -o "Dir::State::lists=$1/lists" -o "Dir::Cache=$1/cache" -o "APT::Sandbox::User=$(id -un)" "${@:2}"
}

# Prints the address of the Debian mirror that this machine's apt uses.
debian_mirror() {
  # shellcheck disable=SC2016 # apt's own syntax
  local query=(indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' 'Identifier: Packages') found state
  found=$(apt-get "${query[@]}")
  # Only a source's index says whether it is Debian's, and images come with none.
  if [[ -z $found ]]; then
    state=$(mktemp -d)
    private_apt "$state" update >&2 || true
    found=$(private_apt "$state" "${query[@]}")
    rm -rf "$state"
  fi
  [[ -n $found ]] || die "no source of this machine's apt is a Debian mirror that answers; add one, and try apt-get update"
  echo "${found%%$'\n'*}"
}

# fetch_sources PACKAGE...: downloads these into $source_folder. apt checks each file against the suite's signed index.
fetch_sources() {
  local state=$source_folder.new mirror
  rm -rf "$state"
  mkdir -p "$state/files" "$source_folder"
  mirror=$(debian_mirror)
  echo "deb-src [signed-by=$debian_keyring] $mirror $source_suite main" >"$state/sources.list"
  local apt=(private_apt "$state" -o "Dir::Etc::sourcelist=$state/sources.list" -o Dir::Etc::sourceparts=/dev/null
    -o Acquire::AllowInsecureRepositories=false -o APT::Get::AllowUnauthenticated=false -o Acquire::Retries=3)
  "${apt[@]}" update --error-on=any
  (cd "$state/files" && "${apt[@]}" source --download-only --only-source "$@")
  # The .dsc files last, since each stands for its whole package.
  mv "$state"/files/*.tar.* "$source_folder"
  mv "$state"/files/*.dsc "$source_folder"
  rm -rf "$state"
}

# Fetches those of the source packages that the cache lacks.
need_sources() {
  local package missing=()
  mkdir -p "$cache"
  {
    flock 7
    for package in "${source_packages[@]}"; do
      compgen -G "$source_folder/${package}_*.dsc" >/dev/null || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    need_packages debian-archive-keyring
    say "fetching the sources of Debian $source_suite: ${missing[*]}"
    quietly "$cache/sources.log" fetch_sources "${missing[@]}"
  } 7>"$cache/sources.lock"
}

# unpack_source PACKAGE FOLDER: with the patches of packaging/PACKAGE, each of which has to fit exactly.
unpack_source() {
  local patch
  dpkg-source --no-copy -x "$source_folder/$1"_*.dsc "$2"
  for patch in "$root/packaging/$1"/*.patch; do
    [[ -e $patch ]] || continue
    patch -d "$2" -p1 --force --fuzz=0 <"$patch" || die "${patch#"$root"/} does not fit this version of $1"
  done
}
