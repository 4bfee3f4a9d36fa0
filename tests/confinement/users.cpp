// --user against `podman run --user`.
#include "confinement/podman.h"
#include "process/confined.h"

using namespace confinement;
using namespace support;

namespace {

void check_same_ids(const std::string& user) {
  CAPTURE(user);
  CHECK(podman_run("", "/podinit --user " + user + " /probe ids") == podman_run("--user " + user, "/probe ids"));
}

}  // namespace

TEST_SUITE_BEGIN("users");

TEST_CASE("--user gives the ids, groups and HOME that podman gives") {
  make_root();
  write_file("root/etc/passwd", test_passwd);
  write_file("root/etc/group", test_group);
  for (const char* user : {"root", "app", "1000", "app:staff", "app:77", "1000:50", "4321", "4321:4321", "4321:video",
                           "team", "1001", "team:video", "team:77"}) {
    check_same_ids(user);
  }
}

TEST_CASE("--user agrees with podman where there is no passwd file") {
  make_root();
  for (const char* user : {"1000", "1000:2000"}) check_same_ids(user);
}
