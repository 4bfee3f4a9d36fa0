# shellcheck shell=bash disable=SC2154 # scripts/release sets the variables
# What the release binaries hold: the licence texts for people, and an SPDX document for tools.

heading() { printf '\n======== %s ========\n\n' "$*"; }
linked() { grep "^$1 " "$sysroot/sources.txt"; }

# from_source PACKAGE PART PATH: prints a file of a source package, whose parts are "orig" and "debian".
from_source() { tar -xO --wildcards --no-wildcards-match-slash -f "$cache/sources/$1"_*."$2".tar.?z "$3"; }

notices() {
  cat <<END
podinit $version is linked statically with the libraries below. libcap is used
under its BSD licence, and libseccomp under the GNU LGPL, version 2.1.

$name-libraries.tar, a part of the same release, holds their sources.
$name.tar.gz holds podinit's, with scripts/toolchain, which compiles the
libraries and makes every change to them. With these two you can link podinit
against a changed library, as docs/releases.md describes.
END
  heading "podinit $version"
  cat LICENSE
  heading "$(linked musl)"
  from_source musl orig '*/COPYRIGHT'
  heading "$(linked jsmn)"
  sed -n '1,/\*\//p' "$sysroot/include/jsmn.h"
  heading "$(linked libcap2)"
  from_source libcap2 debian debian/copyright
  heading "$(linked libseccomp)"
  from_source libseccomp debian debian/copyright
  echo
  cat /usr/share/common-licenses/LGPL-2.1
}

# spdx BINARY...
spdx() {
  local binary
  {
    cat "$sysroot/sources.txt"
    # The compiler adds a few routines of libgcc, whose licence asks for no notice.
    dpkg-query -Wf '${source:Package} ${source:Version}\n' "libgcc-$(gcc -dumpversion)-dev"
  } >"$work/libraries.txt"
  for binary; do echo "${binary##*/} $(digest_of "$binary")"; done >"$work/binaries.txt"
  # shellcheck source=/dev/null
  jq -n -f packaging/spdx.jq --arg version "$version" --arg commit "$commit" --arg created "$created" \
    --arg distribution "$(. /etc/os-release && echo "$ID")" \
    --rawfile libraries "$work/libraries.txt" --rawfile binaries "$work/binaries.txt"
}
