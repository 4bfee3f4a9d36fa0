// Images of real servers, for the cluster.
#pragma once

namespace e2e {

// database:1, whose ENTRYPOINT is programs/database. A pod has to mount the node's /usr.
void add_database_image();
// httpd:1, whose STOPSIGNAL is WINCH. On port 8080, /slow.cgi makes /tmp/begun and answers "served" after 5 s.
void add_httpd_image();

}  // namespace e2e
