// What the tests of confinement share.
#pragma once

#include <sys/syscall.h>

#include "process/outcomes.h"

namespace support {

inline constexpr const char* podman_profile = "/usr/share/containers/seccomp.json";
inline constexpr const char* test_passwd =
    "root:x:0:0::/root:/bin/sh\napp:x:1000:1000::/home/app:/bin/sh\nteam:x:1001:50::/srv/team:/bin/sh\n";
inline constexpr const char* test_group = "root:x:0:\nstaff:x:50:\nvideo:x:44:teamster,team\naudio:x:29:team\n";

// Shell code that puts those users and groups in place.
inline std::string accounts() {
  write_file("passwd", test_passwd);
  write_file("group", test_group);
  return "mount --bind passwd /etc/passwd && mount --bind group /etc/group || exit 99\n";
}

// A system call as the probe takes it, with a blank before it.
inline std::string call(long number, const std::string& arguments = "") {
  return " " + std::to_string(number) + (arguments.empty() ? "" : "," + arguments);
}

// What the filter that these options make answers to each call, as in "ok EPERM".
inline std::string verdicts(const std::string& options, const std::string& calls) {
  return output_of("podinit " + options + " " + sh("probe ask " + calls + " | cut -d= -f2 | xargs printf '%s '"));
}

// A profile that allows all but what `rules` say.
inline std::string profile_of(const std::string& rules, const std::string& more_keys = "") {
  return R"({"defaultAction": "SCMP_ACT_ALLOW", )" + more_keys + R"("syscalls": [)" + rules + "]}";
}

}  // namespace support
