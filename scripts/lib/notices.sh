# shellcheck shell=bash disable=SC2154 # scripts/release sets the variables
# What the release binaries hold: the licence texts for people, and an SPDX document for tools.

heading() { printf '\n======== %s ========\n\n' "$*"; }
linked() { grep "^$1 " "$sysroot/sources.txt"; }
plain_libraries() { grep -v '^mbedtls ' "$sysroot/sources.txt"; }
source_of() { dpkg-query -Wf '${source:Package} ${source:Version}\n' "$@"; }

# glibc_of ARCH: prints the name and version of the source of the C library in that plugin.
glibc_of() {
  if is_native "$1"; then
    source_of "libc6-dev:${debian_names[$1]}"
  else
    dpkg-query -Wf '${Built-Using}\n' "libc6-dev-${debian_names[$1]}-cross" | grep -o 'glibc (= [^)]*' | sed 's/(= //'
  fi
}

# from_source PACKAGE PART PATH: prints a file of a source package, whose parts are "orig" and "debian".
from_source() { tar -xO --wildcards --no-wildcards-match-slash -f "$source_folder/$1"_*."$2".tar.?z "$3"; }

init_licences() {
  heading "podinit $version"
  cat LICENSE
  heading "$(linked musl)"
  from_source musl orig '*/COPYRIGHT'
  heading "$(linked json-c)"
  from_source json-c debian debian/copyright
  heading "$(linked libcap2)"
  from_source libcap2 debian debian/copyright
  heading "$(linked libseccomp)"
  from_source libseccomp debian debian/copyright
}

# The package holds plain podinit alone, and Debian wants a common licence named and not copied.
deb_copyright() {
  cat <<END
podinit is linked statically with musl, json-c, libcap and libseccomp. libcap
is used under its BSD licence, and libseccomp under the GNU LGPL, version 2.1, which
is in /usr/share/common-licenses/LGPL-2.1. The sources are in $name.tar.gz
and $name-libraries.tar, of the same release.
END
  init_licences
}

notices() {
  local arch
  cat <<END
podinit $version is linked statically with musl, json-c, libcap and libseccomp. libcap
is used under its BSD licence, and libseccomp under the GNU LGPL, version 2.1.
podinit-tls, which is /podinit in the debug image, is linked with those and with
Mbed TLS, which is used under the Apache License, version 2.0.

$name-libraries.tar, a part of the same release, holds the libraries' sources.
$name.tar.gz holds podinit's, with scripts/toolchain, which compiles the
libraries. With these two you can link podinit against a changed library, as
docs/releases.md describes.

podinit-shell is BusyBox, a separate program under the GNU GPL, version 2, linked
statically with the same musl. $name-busybox.tar holds its source, its
configuration, the patches to it, and the scripts that compile it and musl.

kubectl-podinit is linked statically with nlohmann-json, CLI11 and the GNU C
Library, which is under the GNU LGPL, version 2.1. Its source is podinit's, and
scripts/build links it against the C library of the machine. That library is
Debian's, unchanged, from these source packages:
END
  for arch in "${plugin_targets[@]}"; do echo "  $(glibc_of "$arch") for $arch"; done
  init_licences
  heading "$(linked mbedtls)"
  from_source mbedtls debian debian/copyright
  heading "$(<"$busybox/sources.txt")"
  from_source busybox debian debian/copyright
  echo
  cat "$busybox/LICENSE"
  heading "$(source_of nlohmann-json3-dev)"
  cat /usr/share/doc/nlohmann-json3-dev/copyright
  heading "$(source_of libcli11-dev)"
  cat /usr/share/doc/libcli11-dev/copyright
  heading glibc
  cat /usr/share/doc/libc6-dev/copyright
  heading "GNU LGPL 2.1, for libseccomp and glibc"
  cat /usr/share/common-licenses/LGPL-2.1
  heading "Apache License 2.0, for Mbed TLS"
  cat /usr/share/common-licenses/Apache-2.0
}

# links FILE PROGRAM: prints a row for packaging/spdx.jq for each line of "NAME VERSION" on stdin.
links() { sed "s/^/$1 $(digest_of "$out/$1") $2 /"; }

spdx() {
  local arch gcc
  # The compiler adds routines of libgcc and libstdc++, whose licence asks for no notice.
  gcc=$(source_of "libgcc-$(gcc -dumpversion)-dev")
  {
    for arch in "${targets[@]}"; do
      { plain_libraries; echo "$gcc"; } | links "podinit-$arch" podinit
      { cat "$sysroot/sources.txt"; echo "$gcc"; } | links "podinit-tls-$arch" podinit-tls
      { cat "$busybox/sources.txt"; linked musl; echo "$gcc"; } | links "podinit-shell-$arch" podinit-shell
    done
    for arch in "${plugin_targets[@]}"; do
      { source_of nlohmann-json3-dev libcli11-dev; glibc_of "$arch"; echo "$gcc"; } |
        links "$(plugin_archive "$arch")" kubectl-podinit
    done
  } >"$work/links.txt"
  jq -n -f packaging/spdx.jq --arg version "$version" --arg commit "$commit" --arg created "$created" \
    --rawfile links "$work/links.txt"
}
