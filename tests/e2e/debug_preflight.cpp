// The held container finds the variables and files that the original has, as far as they exist.
#include "e2e/copies.h"

using namespace support;
using namespace e2e;

TEST_CASE("the held container sees the original's name and labels in variables, subPathExpr and files") {
  const Namespace space("named");
  space.add_claim("logs");
  // The Service takes the label app from the copy.
  must(space.kubectl("create service clusterip shop --tcp 80"));
  space.add_pod("shop", R"x(terminationGracePeriodSeconds: 1,
    volumes: [{name: logs, persistentVolumeClaim: {claimName: logs}},
              {name: info, downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}},
                                                 {path: labels, fieldRef: {fieldPath: metadata.labels}}]}},
              {name: projected, projected: {sources: [{downwardAPI: {items: [
                {path: app, fieldRef: {fieldPath: "metadata.labels['app']"}}]}}]}}],
    containers: [{name: app, image: 'busybox:1.35', command: [sh, -c, 'echo written >/logs/own; echo up; sleep 1000'],
                  env: [{name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}},
                        {name: APP, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}},
                        {name: BOTH, value: '$(APP)/$(POD_NAME)'}],
                  volumeMounts: [{name: logs, mountPath: /logs, subPathExpr: $(POD_NAME)},
                                 {name: info, mountPath: /info}, {name: projected, mountPath: /projected}]}])x");
  must(space.kubectl("label pod shop team=retail"));
  space.await_log("shop", "up");
  const std::string look = shell_quote("echo $POD_NAME $APP $BOTH; grep '' /logs/own /info/* /projected/app");
  std::string expected;
  eventually("the original has both labels",
             [&] { return has(expected = must(space.kubectl("exec shop -- sh -c " + look)), "retail"); });
  must(space.plugin("debug", "shop --exec " + look + " >seen"));
  CHECK(read_file("seen") == expected);
}

TEST_CASE("a missing Secret, ConfigMap or key is named, and the shell opens") {
  const Namespace space("unconfigured");
  must(space.kubectl("create secret generic partial --from-literal user=alice"));
  space.add_pod("app", R"(
    volumes: [{name: a, secret: {secretName: lost-certificate}}, {name: b, configMap: {name: lost-files}},
              {name: c, projected: {sources: [{secret: {name: lost-projection}}]}},
              {name: d, secret: {secretName: partial, items: [{key: user, path: user}, {key: lost-item, path: item}]}}],
    containers: [{name: app, image: 'migrate:1', command: [sleep, '1000'],
                  envFrom: [{secretRef: {name: lost-passwords}}, {configMapRef: {name: lost-settings}}],
                  env: [{name: LOGIN, valueFrom: {secretKeyRef: {name: partial, key: user}}},
                        {name: TOKEN, valueFrom: {secretKeyRef: {name: partial, key: lost-key}}},
                        {name: MODE, valueFrom: {configMapKeyRef: {name: lost-modes, key: mode}}}],
                  volumeMounts: [{name: a, mountPath: /a}, {name: b, mountPath: /b}, {name: c, mountPath: /c},
                                 {name: d, mountPath: /d}]}])");
  const std::string notes = must(space.plugin("debug", "app --exec 'echo $LOGIN; cat /d/user' >seen"));
  CHECK(read_file("seen") == "alice\nalice");
  for (const std::string name :
       {"certificate", "files", "projection", "item", "passwords", "settings", "key", "modes"}) {
    CHECK_HAS(notes, "lost-" + name);
  }
  CHECK_LACKS(notes, "alice");
  CHECK(space.leftovers() == "");
}
