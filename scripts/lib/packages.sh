# shellcheck shell=bash disable=SC2154,SC2034 # the callers set some variables, and read the others
# What scripts/package and scripts/release share.

# shellcheck source=scripts/lib/image.sh
. "$root/scripts/lib/image.sh"
# shellcheck source=scripts/lib/notices.sh
. "$root/scripts/lib/notices.sh"

# pack FOLDER: prints a tar archive of its content that depends on neither the clock nor the user.
pack() {
  (cd "$1" && tar -c --format=ustar --sort=name --mtime="@$SOURCE_DATE_EPOCH" --numeric-owner --owner=0 --group=0 -- *)
}

digest_of() { sha256sum <"$1" | cut -d' ' -f1; }

# begin_packing FOLDER: makes it anew as $work, with $out in it. The files get the commit's date, if there is a commit.
begin_packing() {
  umask 022
  version=$(sed -n "s/^project(.* version: '\([^']*\)'.*/\1/p" meson.build)
  name=podinit-$version
  commit=$(scripts/version "$version" | sed 's/.*git\.//')
  SOURCE_DATE_EPOCH=$(date +%s)
  if [[ -e .git ]]; then
    commit=$(git rev-parse HEAD)
    SOURCE_DATE_EPOCH=$(git show -s --no-show-signature --format=%ct)
  fi
  created=$(date -u -d "@$SOURCE_DATE_EPOCH" +%FT%TZ)
  export SOURCE_DATE_EPOCH LC_ALL=C
  unset TAR_OPTIONS GZIP
  work=$1 out=$1/out
  rm -rf "$work"
  mkdir -p "$out"
}

write_deb() {
  local arch=$1 tree=$work/deb-$1 built_using size
  install -D "$out/podinit-$arch" "$tree/usr/bin/podinit"
  install -Dm644 man/podinit.1 "$tree/usr/share/man/man1/podinit.1"
  gzip -9n "$tree/usr/share/man/man1/podinit.1"
  install -Dm644 packaging/podinit.bash "$tree/usr/share/bash-completion/completions/podinit"
  install -Dm644 packaging/lintian-overrides "$tree/usr/share/lintian/overrides/podinit"
  mkdir -p "$tree/usr/share/doc/podinit"
  deb_copyright >"$tree/usr/share/doc/podinit/copyright"
  sed "s/@VERSION@/$version/; s/@COMMIT@/$commit/; s/@DATE@/$(date -uRd "@$SOURCE_DATE_EPOCH")/" packaging/changelog.in |
    gzip -9n >"$tree/usr/share/doc/podinit/changelog.gz"
  built_using=$(plain_libraries | awk '{ printf "%s%s (= %s)", (NR > 1 ? ", " : ""), $1, $2 }')
  # Not du, whose answer depends on the file system.
  size=$(find "$tree" -type f -printf '%s\n' | awk '{ kib += int(($1 + 1023) / 1024) } END { print kib }')
  mkdir "$tree/DEBIAN"
  (cd "$tree" && find usr -type f | sort | xargs md5sum) >"$tree/DEBIAN/md5sums"
  sed -e "s/@VERSION@/$version/; s/@ARCH@/${debian_names[$arch]}/; s/@SIZE@/$size/; s/@BUILT_USING@/$built_using/" \
    packaging/control.in >"$tree/DEBIAN/control"
  find "$tree" -exec touch -d "@$SOURCE_DATE_EPOCH" {} +
  dpkg-deb --root-owner-group -Zgzip --build "$tree" "$out/podinit_${version}_${debian_names[$arch]}.deb" >/dev/null
}

# Once the programs of all $targets are built: those, their licences, their Debian packages and the two images.
write_packages() {
  local arch program
  sysroot=$(scripts/toolchain "${targets[0]}")
  busybox=$(scripts/busybox "${targets[0]}")
  notices >"$out/NOTICES"
  for arch in "${targets[@]}"; do
    for program in podinit{,-tls,-shell}; do install "$(built "$program" "$arch")" "$out/$program-$arch"; done
    write_deb "$arch"
  done
  image_archive "$version" podinit >"$out/$name.oci.tar"
  image_archive "$version-debug" podinit-tls podinit-shell >"$out/$name-debug.oci.tar"
}
