# The release's SPDX 2.3 document. $binaries has lines of "NAME SHA256", and $libraries lines of "NAME VERSION".
def rows: split("\n")[] | select(. != "") | split(" ");
def id: "SPDXRef-" + gsub("[^A-Za-z0-9.]"; "-");
def licence:
  if startswith("gcc-") then "GPL-3.0-or-later WITH GCC-exception-3.1"
  else {musl: "MIT", jsmn: "MIT", libcap2: "BSD-3-Clause OR GPL-2.0-only", libseccomp: "LGPL-2.1-only"}[.]
    // error("packaging/spdx.jq knows no licence for \(.)")
  end;

[$binaries | rows | {
  SPDXID: (.[0] | id), name: "podinit", versionInfo: $version, packageFileName: .[0],
  supplier: "Organization: The podinit authors", primaryPackagePurpose: "APPLICATION",
  checksums: [{algorithm: "SHA256", checksumValue: .[1]}],
  sourceInfo: "git commit \($commit)", licenseDeclared: "MIT"
}] as $programs |
[$libraries | rows | {
  SPDXID: (.[0] | id), name: .[0], versionInfo: .[1],
  primaryPackagePurpose: "LIBRARY", licenseDeclared: (.[0] | licence),
  externalRefs: [{
    referenceCategory: "PACKAGE-MANAGER", referenceType: "purl",
    referenceLocator: "pkg:deb/\($distribution)/\(.[0])@\(.[1] | @uri)?arch=source"
  }]
}] as $parts |
{
  spdxVersion: "SPDX-2.3", dataLicense: "CC0-1.0", SPDXID: "SPDXRef-DOCUMENT", name: "podinit-\($version)",
  documentNamespace: "https://spdx.org/spdxdocs/podinit-\($version)-\($programs[0].checksums[0].checksumValue)",
  creationInfo: {$created, creators: ["Tool: podinit-release-\($version)"]},
  packages: [$programs[], $parts[] | . + {downloadLocation: "NOASSERTION", filesAnalyzed: false}],
  relationships: [
    $programs[].SPDXID as $program |
    {spdxElementId: "SPDXRef-DOCUMENT", relationshipType: "DESCRIBES", relatedSpdxElement: $program},
    {spdxElementId: $program, relationshipType: "STATIC_LINK", relatedSpdxElement: $parts[].SPDXID}
  ]
}
