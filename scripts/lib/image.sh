# shellcheck shell=bash disable=SC2154 # packages.sh sets the variables
# The release's image archives. They are written directly: an engine would need privilege, and would add its own dates.

readonly oci_type=application/vnd.oci.image

# blob TYPE: stores stdin under its digest, and prints its descriptor.
blob() {
  local draft digest
  mkdir -p "$image/blobs/sha256"
  draft=$(mktemp -p "$work")
  cat >"$draft"
  digest=$(digest_of "$draft")
  install -m644 "$draft" "$image/blobs/sha256/$digest"
  jq -nc --arg mediaType "$oci_type.$1" --arg digest "sha256:$digest" --argjson size "$(stat -c %s "$draft")" '$ARGS.named'
}

# add_image ARCH PROGRAM...: either build of podinit is /podinit there.
add_image() {
  local arch=${platforms[$1]} program layer config platform
  platform=$(jq -nc --arg architecture "$arch" '{$architecture, os: "linux"} | if $architecture == "arm" then .variant = "v7" else . end')
  install -Dm644 -t "$image-$arch/licenses" LICENSE "$out/NOTICES" /usr/share/common-licenses/LGPL-2.1
  for program in "${@:2}"; do install -D "$out/$program-$1" "$image-$arch/${program%-tls}"; done
  layer=$(pack "$image-$arch" | blob layer.v1.tar)
  config=$(jq -nc --argjson platform "$platform" --arg created "$created" --arg version "$version" --arg commit "$commit" \
    --argjson layer "$layer" '$platform + {
      $created,
      config: {
        User: "65532:65532", Entrypoint: ["/podinit"], Cmd: ["--pause"],
        Labels: {"org.opencontainers.image.version": $version, "org.opencontainers.image.revision": $commit}
      },
      rootfs: {type: "layers", diff_ids: [$layer.digest]},
      history: [{$created, created_by: "scripts/release"}]
    }' | blob config.v1+json)
  jq -nc --arg mediaType "$oci_type.manifest.v1+json" --argjson config "$config" --argjson layer "$layer" \
    '{schemaVersion: 2, $mediaType, $config, layers: [$layer]}' | blob manifest.v1+json |
    jq -c --argjson platform "$platform" '.platform = $platform' >>"$image.manifests"
  # Docker's classic image store knows no index. It reads manifest.json, and needs a tag for each architecture,
  # unless there is only one.
  jq -nc --arg tag "$tag" --arg arch "$arch" --argjson count "${#targets[@]}" --argjson config "$config" --argjson layer "$layer" '
    def file: "blobs/" + (.digest | sub(":"; "/"));
    {Config: ($config | file), RepoTags: ["\($tag)-\($arch)", ($tag | select($count == 1))], Layers: [$layer | file]}' >>"$image.docker-manifests"
}

# image_archive TAG PROGRAM...: prints an archive with one name, for an index of an image for each architecture.
image_archive() {
  local tag=podinit:$1 image=$work/image-$1 arch
  for arch in "${targets[@]}"; do add_image "$arch" "${@:2}"; done
  local index=(jq -sc --arg mediaType "$oci_type.index.v1+json" "{schemaVersion: 2, \$mediaType, manifests: .}")
  "${index[@]}" "$image.manifests" | blob index.v1+json |
    jq -c --arg tag "$tag" '.annotations = {
      "org.opencontainers.image.ref.name": $tag, "io.containerd.image.name": ("docker.io/library/" + $tag)
    }' | "${index[@]}" >"$image/index.json"
  jq -sc . "$image.docker-manifests" >"$image/manifest.json"
  echo '{"imageLayoutVersion":"1.0.0"}' >"$image/oci-layout"
  pack "$image"
}
