// podinit-tls on the real kubelet: in an init container, and as the plugin delivers it.
#include "e2e/namespace.h"

using namespace support;
using namespace e2e;

namespace {

const std::string trusting =
    "env: [{name: SSL_CERT_FILE, value: /tls/ca.crt}], volumeMounts: [{name: tls, mountPath: /tls}]";

// Returns the start of a pod's spec, up to an open list of init containers. The first serves https://localhost:8443.
std::string with_https_sidecar(const Namespace& space, const std::string& certificate) {
  add_to_root("/usr/bin/openssl");
  import_root("docker", "openssl:3");
  must("install -D $TEST_TOOLS/podinit-tls root/podinit");
  import_root("docker", "podinit:0.2.0-debug");
  load_into_cluster("openssl:3 podinit:0.2.0-debug");
  must("bash $TEST_SOURCE/tests/servers/make-certificates");
  must(space.kubectl("create secret generic tls --from-file ca.crt --from-file server.pem=" + certificate + ".pem"));
  return R"(terminationGracePeriodSeconds: 1, volumes: [{name: tls, secret: {secretName: tls}}],
    initContainers: [{name: server, image: 'openssl:3', restartPolicy: Always,
                      command: [openssl, s_server, -www, -accept, '8443', -cert, /tls/server.pem],
                      startupProbe: {tcpSocket: {port: 8443}, periodSeconds: 1, failureThreshold: 90},
                      volumeMounts: [{name: tls, mountPath: /tls}]})";
}

}  // namespace

TEST_CASE("kubectl describe shows when the certificate that an init container waited for expired") {
  const Namespace space("expired");
  space.add_pod("shop", with_https_sidecar(space, "expired") + R"(,
    {name: wait, image: 'podinit:0.2.0-debug', )" +
                            trusting + R"(,
     command: [/podinit, --wait-for, 'https://localhost:8443/', --wait-timeout, 3s]}],
    restartPolicy: Never, containers: [{name: app, image: 'cmd:1'}])");
  space.await("pod/shop", "{.status.initContainerStatuses[1].state.terminated.exitCode}", "124");
  CHECK_HAS(must(space.kubectl("describe pod shop")),
            "https://localhost:8443/: the certificate expired on 2021-03-04 05:06 UTC");
}

TEST_CASE("the podinit in a debug copy speaks https") {
  const Namespace space("secure");
  space.add_pod("shop", with_https_sidecar(space, "rsa") +
                            "], containers: [{name: app, image: 'migrate:1', command: [sleep, '1000'], " + trusting +
                            "}]");
  const Outcome outcome = run(
      space.plugin("debug", "shop -c app --with server --exec 'podinit --probe https://localhost:8443/' </dev/null"));
  CHECK_MESSAGE(outcome.status == 0, outcome.output);
}

TEST_CASE("a plugin that has only plain podinit beside it delivers that, and with neither names podinit-tls") {
  const Namespace space("plain");
  space.add_pod(
      "app",
      "terminationGracePeriodSeconds: 1, containers: [{name: app, image: 'migrate:1', command: [sleep, '1000']}]");
  must("mkdir bin && cp $(dirname " + plugin_path() + ")/*podinit* bin/ && rm bin/podinit-tls");
  const std::string debug = "bin/kubectl-podinit debug -n plain app --exec 'wc -c </.podinit-debug/podinit' </dev/null";
  CHECK_HAS(must(debug), must("wc -c <bin/podinit"));
  must("rm bin/podinit");
  const Outcome outcome = run(debug);
  CHECK(outcome.status == 125);
  CHECK_HAS(outcome.output, "there is no static podinit-tls-");
}
