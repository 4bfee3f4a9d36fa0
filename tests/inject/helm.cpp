// inject as Helm's post-renderer, by the commands in docs/plugin.md.
#include "inject/injecting.h"

using namespace support;
using namespace injecting;

TEST_CASE("Helm 3 and Helm 4 render a chart through inject") {
  prepare();
  must("mkdir -p shop/templates helm");
  write_file("shop/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}");
  write_file("shop/templates/pod.yaml",
             "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\n"
             "spec: {containers: [{name: app, image: 'app:1', command: [/app]}]}\n");
  write_file("shop/templates/settings.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata: {a: '1'}\n");
  const std::string helm = "env -i HOME=$PWD PATH=$PWD/bin ";
  SUBCASE("3") {
    must(helm +
         "\"$TEST_HELM3\" template shop ./shop --post-renderer kubectl-podinit --post-renderer-args inject "
         "--post-renderer-args --image=podinit:1 >out");
  }
  SUBCASE("4") {
    must("sed s/@VERSION@/1.2.3/ \"$TEST_SOURCE\"/packaging/helm/plugin.yaml.in >helm/plugin.yaml");
    must(helm + "\"$TEST_HELM4\" plugin install ./helm");
    must(helm +
         "\"$TEST_HELM4\" template shop ./shop --post-renderer podinit --post-renderer-args --image=podinit:1 >out");
  }
  CHECK(query("out", R"(.[] | select(.kind == "Pod").spec | [.initContainers[0].image, .containers[0].command])") ==
        R"(["podinit:1",["/.podinit/podinit","--stop-signal","outside","--","/app"]])");
  CHECK(query("out", R"(.[] | select(.kind == "ConfigMap").data)") == R"({"a":"1"})");
}
