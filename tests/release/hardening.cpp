// What the ELF files of a release say about their hardening.
#include "release/dist.h"
#include "support/container.h"

using namespace support;
using namespace release;

TEST_SUITE_BEGIN("hardening");

TEST_CASE("each program is a static PIE with full RELRO and no executable stack") {
  for (const Architecture& arch : architectures()) {
    for (const std::string program : {"podinit-", "podinit-tls-", "podinit-shell-"}) {
      const std::string binary = dist(program + arch.kernel);
      CAPTURE(binary);
      const std::string headers = must("readelf -W --file-header --program-headers --dynamic " + binary);
      for (const char* mark : {" DYN (", "GNU_RELRO", "BIND_NOW", " PIE"}) CHECK_HAS(headers, mark);
      for (const char* mark : {"INTERP", "NEEDED", "TEXTREL", " RWE "}) CHECK_LACKS(headers, mark);
      CHECK(must("readelf -lW " + binary + " | awk '$1 == \"GNU_STACK\" { print $7 }'") == "RW\n");
    }
  }
}

// A released file has no symbols, so this reads the one from which it was stripped.
TEST_CASE("in each init, the stack protector guards podinit's functions and each library's") {
  for (const Architecture& arch : architectures()) {
    CAPTURE(arch.kernel);
    const std::string tool =
        must("bash -c '. " + released() + "/scripts/lib/common.sh; echo -n $(triple_of " + arch.kernel + ")-'");
    for (const std::string program : {"podinit", "podinit-tls"}) {
      const std::string linked = released() + "/build/release-" + arch.kernel + "-*/src/" + program;
      must(tool + "strip -R .comment -o stripped " + linked + " && cmp stripped " + dist(program + "-" + arch.kernel));
      const std::string guarded =
          must(tool + "objdump -dC " + linked +
               " | awk '/^[0-9a-f]+ </ { name = $2; next } /<__stack_chk_fail/ && !seen[name]++ { print name }'");
      CHECK(occurrences(guarded, "<podinit::") >= 20);
      // One with a buffer on its stack from each of musl, libcap, libseccomp and json-c.
      for (const char* function : {"<inet_pton", "<cap_to_name", "<sys_chk_seccomp_action", "<json_tokener_parse_ex"}) {
        CHECK_HAS(guarded, function);
      }
    }
  }
}
