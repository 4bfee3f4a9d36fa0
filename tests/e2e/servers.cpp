#include "e2e/servers.h"

#include "e2e/engines.h"

namespace e2e {

using namespace support;

void add_database_image() {
  require_installed("/usr/lib/postgresql", "postgresql");
  require_installed("/usr/bin/redis-server", "redis-server");
  make_busybox_root();
  must(R"(cp "$TEST_SOURCE"/tests/e2e/programs/database root/bin/ && ln -s usr/lib usr/lib64 root/)");
  import_root("docker", "database:1", R"(ENTRYPOINT ["/bin/database"])");
  load_into_cluster("database:1");
}

void add_httpd_image() {
  require_installed("/usr/sbin/apache2", "apache2-bin");
  make_busybox_root();
  add_to_root("/usr/sbin/apache2");
  must(
      "cp -L --parents /usr/lib/apache2/modules/mod_mpm_event.so /usr/lib/apache2/modules/mod_authz_core.so "
      "/usr/lib/apache2/modules/mod_cgid.so /lib/*/libgcc_s.so.1 root/");
  must("sed 's/^Group .*/Group nobody/' \"$TEST_SOURCE\"/tests/workloads/programs/httpd.conf >root/tmp/httpd.conf");
  write_file("root/tmp/slow.cgi",
             "#!/bin/sh\ntouch /tmp/begun; sleep 5; printf 'Content-Type: text/plain\\n\\nserved'\n", 0755);
  import_root("docker", "httpd-root:1", "WORKDIR /tmp");
  write_file("Containerfile", R"(FROM httpd-root:1
STOPSIGNAL SIGWINCH
CMD ["apache2", "-d", "/tmp", "-f", "httpd.conf", "-DFOREGROUND"]
)");
  must("docker build -t httpd:1 - <Containerfile");
  load_into_cluster("httpd:1");
}

}  // namespace e2e
