# The release's SPDX 2.3 document. $links has a line of "FILE SHA256 PROGRAM PART VERSION" for each part of each file.
def id: "SPDXRef-" + gsub("[^A-Za-z0-9.]"; "-");
def part_id: "\(.part)-\(.part_version)" | id;
def licence:
  if startswith("gcc-") then "GPL-3.0-or-later WITH GCC-exception-3.1"
  else {
    podinit: "MIT", "podinit-tls": "MIT", "kubectl-podinit": "MIT", "podinit-shell": "GPL-2.0-only", busybox: "GPL-2.0-only",
    musl: "MIT", "json-c": "MIT", libcap2: "BSD-3-Clause OR GPL-2.0-only", libseccomp: "LGPL-2.1-only",
    mbedtls: "Apache-2.0 OR GPL-2.0-or-later", "nlohmann-json3": "MIT", cli11: "BSD-3-Clause", glibc: "LGPL-2.1-or-later"
  }[.] // error("packaging/spdx.jq knows no licence for \(.)")
  end;
def relation($from; $type; $to): {spdxElementId: $from, relationshipType: $type, relatedSpdxElement: $to};

[$links | split("\n")[] | select(. != "") | split(" ") |
  {file: .[0], sha256: .[1], program: .[2], part: .[3], part_version: .[4]}] as $rows |
[$rows | unique_by(.file)[] | {
  SPDXID: (.file | id), name: .program, versionInfo: $version, packageFileName: .file,
  supplier: "Organization: The podinit authors", primaryPackagePurpose: "APPLICATION",
  checksums: [{algorithm: "SHA256", checksumValue: .sha256}],
  sourceInfo: "git commit \($commit)", licenseDeclared: (.program | licence)
}] as $programs |
[$rows | unique_by(part_id)[] | {
  SPDXID: part_id, name: .part, versionInfo: .part_version,
  primaryPackagePurpose: (if .part == "busybox" then "SOURCE" else "LIBRARY" end), licenseDeclared: (.part | licence),
  externalRefs: [{
    referenceCategory: "PACKAGE-MANAGER", referenceType: "purl",
    referenceLocator: "pkg:deb/debian/\(.part)@\(.part_version | @uri)?arch=source"
  }]
}] as $parts |
{
  spdxVersion: "SPDX-2.3", dataLicense: "CC0-1.0", SPDXID: "SPDXRef-DOCUMENT", name: "podinit-\($version)",
  documentNamespace: "https://spdx.org/spdxdocs/podinit-\($version)-\($programs[0].checksums[0].checksumValue)",
  creationInfo: {$created, creators: ["Tool: podinit-release-\($version)"]},
  packages: [$programs[], $parts[] | . + {downloadLocation: "NOASSERTION", filesAnalyzed: false}],
  relationships: [
    relation("SPDXRef-DOCUMENT"; "DESCRIBES"; $programs[].SPDXID),
    ($rows[] | relation(.file | id; if .part == "busybox" then "GENERATED_FROM" else "STATIC_LINK" end; part_id)),
    # Each archive of the plugin carries all the other programs.
    relation($programs[] | select(.name == "kubectl-podinit").SPDXID; "CONTAINS";
      $programs[] | select(.name != "kubectl-podinit").SPDXID)
  ]
}
