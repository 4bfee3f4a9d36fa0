# Puts podinit before every `command:` of each new pod, in the namespaces that ask for it:
#   kubectl label namespace NAME podinit/inject=true
# A pod opts out with the annotation podinit/inject: "false". A container with no `command:` is left alone, because a
# policy cannot read its image's ENTRYPOINT. Set the image below to one that your nodes can pull.
#
# On Kubernetes 1.34, the API server needs --feature-gates MutatingAdmissionPolicy=true and
# --runtime-config admissionregistration.k8s.io/v1beta1=true.
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata:
  name: podinit
spec:
  # If an expression fails, the pod is admitted as it came.
  failurePolicy: Ignore
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  matchConditions:
    - name: has-not-opted-out
      expression: object.metadata.?annotations[?"podinit/inject"].orValue("") != "false"
    - name: is-no-copy-of-a-static-pod
      expression: '!object.metadata.?annotations[?"kubernetes.io/config.mirror"].hasValue()'
    - name: is-not-for-windows
      expression: >-
        object.spec.?os.?name.orValue("") != "windows" &&
        object.spec.?nodeSelector[?"kubernetes.io/os"].orValue("") != "windows"
    - name: does-not-use-the-names-below
      expression: >-
        !object.spec.?volumes.orValue([]).exists(v, v.name == "podinit") &&
        !(object.spec.containers + object.spec.?initContainers.orValue([])).exists(c,
          c.name == "podinit-install" || c.?volumeMounts.orValue([]).exists(m, m.mountPath.startsWith("/.podinit")))
  variables:
    - name: image
      expression: '"podinit:0.2.0"'
    # Each container by its place in the pod.
    - name: containers
      expression: >-
        object.spec.containers.transformList(i, c, {"path": dyn("/spec/containers/" + string(i)), "spec": dyn(c)}) +
        object.spec.?initContainers.orValue([]).transformList(i, c,
          {"path": dyn("/spec/initContainers/" + string(i)), "spec": dyn(c)})
    # Not those that have podinit, or that name a program which must be PID 1.
    - name: chosen
      expression: >-
        variables.containers.filter(c, c.spec.?command.orValue([]).size() > 0 &&
          !(c.spec.command + c.spec.?args.orValue([])).exists(word,
            word.matches("(^|[ /])podinit(-tls)?$|(^|[ ;])(/usr)?(/s?bin)?/init($|[ ;])|/systemd($|[ ;])|s6-overlay")))
  # One expression makes the whole change, so that a failure cannot leave half of it.
  # The installer takes the first container's securityContext and resources. So the Pod Security Standards and the quotas
  # that admit the pod admit it too.
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          variables.chosen.size() == 0 ? [] :
          variables.chosen.map(c, JSONPatch{op: "replace", path: c.path + "/command",
            value: ["/.podinit/podinit", "--stop-signal", "outside", "--"] + c.spec.command}) +
          variables.chosen.filter(c, !has(c.spec.volumeMounts)).map(c,
            JSONPatch{op: "add", path: c.path + "/volumeMounts", value: []}) +
          variables.chosen.map(c, JSONPatch{op: "add", path: c.path + "/volumeMounts/-",
            value: {"name": dyn("podinit"), "mountPath": dyn("/.podinit"), "readOnly": dyn(true)}}) +
          (has(object.spec.volumes) ? [] : [JSONPatch{op: "add", path: "/spec/volumes", value: []}]) +
          (has(object.spec.initContainers) ? [] : [JSONPatch{op: "add", path: "/spec/initContainers", value: []}]) +
          [JSONPatch{op: "add", path: "/spec/volumes/-", value: {"name": dyn("podinit"), "emptyDir": dyn({})}},
           JSONPatch{op: "add", path: "/spec/initContainers/0", value: {
             "name": dyn("podinit-install"),
             "image": dyn(variables.image),
             "command": dyn(["/podinit", "--install", "/.podinit"]),
             "volumeMounts": dyn([{"name": "podinit", "mountPath": "/.podinit"}]),
             "securityContext": dyn(object.spec.containers[0].?securityContext.orValue({})),
             "resources": dyn(object.spec.containers[0].?resources.orValue({}))}}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: podinit
spec:
  policyName: podinit
  matchResources:
    namespaceSelector:
      matchLabels: {podinit/inject: "true"}
