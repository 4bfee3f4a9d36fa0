# shellcheck shell=bash
# What gvisor and kernel share: packages of another Debian release, and a root folder for the guest.

# shellcheck source=scripts/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/common.sh"

# The release that the guests' programs come from.
guest_suite=${GUEST_SUITE:-trixie}
guests=$cache/guests/$guest_suite

# fetch_package PLATFORM PACKAGE DIR: unpacks it into DIR, from where this machine gets Debian's packages.
# A private apt state leaves the machine's own untouched.
fetch_package() {
  local state=$guests/apt-$1 address
  local apt=(apt-get -q -o "Dir::Etc::sourcelist=$state/sources.list" -o Dir::Etc::sourceparts=/dev/null
    -o "Dir::State::lists=$state/lists" -o Dir::State::status=/dev/null -o "Dir::Cache=$state/cache"
    -o "APT::Architecture=$1" -o "APT::Architectures=$1" -o "APT::Sandbox::User=$(id -un)")
  # shellcheck disable=SC2016 # apt's own variable
  local addresses=(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Identifier: Packages')
  [[ -n $("${addresses[@]}") ]] || as_root apt-get -q update || true
  address=$("${addresses[@]}" | sed -n 1p)
  [[ -n $address ]] || die "apt has no source of Debian's own packages"
  rm -rf "$3.new"
  mkdir -p "$state"/{lists/partial,cache/archives/partial} "$3.new"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $address $guest_suite main" >"$state/sources.list"
  "${apt[@]}" update --error-on=any
  (cd "$3.new" && "${apt[@]}" download "$2")
  dpkg-deb -R "$3.new"/*.deb "$3.new/files"
  rm -rf "$3.new"/files/{,usr/}lib/modules # a kernel's, which no guest loads
  mv "$3.new/files" "$3"
  rm -r "$3.new"
}

# need_unpacked PLATFORM PACKAGE: sets $unpacked to a folder with its files. Nothing is installed.
need_unpacked() {
  unpacked=$guests/$2-$1
  mkdir -p "$guests"
  {
    flock 8
    [[ -d $unpacked ]] || quietly "$guests/fetch.log" fetch_package "$1" "$2" "$unpacked"
  } 8>"$guests/lock"
}

# make_root DIR ARCH SOURCE...: BusyBox, build/'s podinit, the users root and app, and a program from each SOURCE.
make_root() {
  local dir=$1 arch=$2 binary source program
  binary=$root/$(built podinit "$arch")
  [[ -x $binary ]] || die "there is no $binary; run scripts/build $arch init"
  need_packages debian-archive-keyring "$(compiler_for "$arch")"
  need_unpacked "${platforms[$arch]}" busybox-static
  mkdir -p "$dir"/{bin,dev,etc,proc,sys,tmp} "$root/build/guest-$arch"
  chmod 755 "$dir" "$dir"/{bin,etc}
  chmod 1777 "$dir/tmp"
  install "$(find "$unpacked" -type f -path '*/bin/busybox')" "$dir/bin/busybox"
  install "$binary" "$dir/bin/podinit"
  printf '%s\n' root:x:0:0::/:/bin/sh app:x:1000:1000::/tmp:/bin/sh | install -m 644 /dev/stdin "$dir/etc/passwd"
  printf '%s\n' root:x:0: app:x:1000: | install -m 644 /dev/stdin "$dir/etc/group"
  for source in "${@:3}"; do
    program=$root/build/guest-$arch/$(basename "${source%.*}")
    [[ $program -nt $root/$source ]] || "$(triple_of "$arch")-g++" -std=c++20 -static -s -o "$program" "$root/$source"
    install "$program" "$dir/bin/"
  done
}
