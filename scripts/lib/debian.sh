# shellcheck shell=bash disable=SC2154 # common.sh sets the variables
# What is taken from Debian's archive without being installed. Needs no root, and leaves the machine's apt state alone.

# shellcheck disable=SC2034 # for sources.sh
readonly debian_keyring=/usr/share/keyrings/debian-archive-keyring.gpg

# private_apt STATE ARG...: apt-get, with its lists and its cache in the folder STATE.
private_apt() {
  mkdir -p "$1"/{lists,cache/archives}/partial
  "${apt_program:-apt-get}" -q -o "Dir::State::lists=$1/lists" -o "Dir::Cache=$1/cache" -o "APT::Sandbox::User=$(id -un)" "${@:2}"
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
