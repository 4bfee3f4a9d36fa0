name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: debian:12
      # The tests make namespaces and start engines of their own, whose stores cannot lie on an overlay.
      options: --privileged --init
      volumes: [/tmp]
    steps:
      - name: Install what the actions need
        run: |
          apt-get update
          apt-get install -y --no-install-recommends bzip2 ca-certificates git
          git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: scripts/test --all
      # The tests have made a release of their own, so only a tag is worth another.
      - if: github.ref_type == 'tag'
        run: scripts/release
        env:
          RELEASE_URL: ${{ github.server_url }}/${{ github.repository }}/releases/download/${{ github.ref_name }}
      - if: github.ref_type == 'tag'
        uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist/

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - name: Check that the tag names this version
        run: test -f "podinit-${GITHUB_REF_NAME#v}.tar.gz"
      # With every architecture under one tag. The name of an image must be in lower case.
      - name: Push the images
        run: |
          echo "$GH_TOKEN" | skopeo login --username "$GITHUB_ACTOR" --password-stdin "$REGISTRY"
          for tag in "${GITHUB_REF_NAME#v}" "${GITHUB_REF_NAME#v}-debug"; do
            skopeo copy --all "oci-archive:podinit-$tag.oci.tar" "docker://$REGISTRY/${GITHUB_REPOSITORY,,}:$tag"
          done
        env:
          GH_TOKEN: ${{ github.token }}
          REGISTRY: ghcr.io
      - name: Draft the release
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
