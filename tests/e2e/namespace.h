// A namespace of one test's own, in which `kubectl podinit` works. It is deleted at the end of the test.
//
// The cluster gains these images. Each has no shell, and only /bin/cat, /bin/printf and /bin/sleep:
//   migrate:1      USER 1000, ENTRYPOINT /bin/cat, CMD /data/orders.conf
//   entrypoint:1   ENTRYPOINT alone       cmd:1    CMD alone             both:1   ENTRYPOINT and CMD
//   relative:1     ./printf in /bin       path:1   printf, found on PATH
//   no-shell:1     neither ENTRYPOINT nor CMD
// All but the first and the last print their arguments, one to a line, in brackets.
#pragma once

#include <string>

#include "e2e/engines.h"

namespace e2e {

class Namespace {
 public:
  explicit Namespace(std::string name);
  Namespace(const Namespace&) = delete;
  Namespace& operator=(const Namespace&) = delete;
  ~Namespace();

  [[nodiscard]] const std::string& name() const { return name_; }
  // "kubectl -n NAME REST"
  [[nodiscard]] std::string kubectl(const std::string& rest) const;
  // "kubectl podinit COMMAND -n NAME REST", for which crane, skopeo and docker know no image.
  [[nodiscard]] std::string plugin(const std::string& command, const std::string& rest) const;
  // Starts `kubectl podinit debug`. With no terminal, its input is empty.
  [[nodiscard]] support::Child debug(const std::string& rest, const support::Setup& setup = {}) const;
  // The same for `kubectl podinit attach`.
  [[nodiscard]] support::Child attach(const std::string& rest, const support::Setup& setup = {}) const;

  void apply(const std::string& manifests) const;
  // `spec` is what stands between the braces of a YAML flow mapping.
  void add_pod(const std::string& name, const std::string& spec) const;
  // Applies tests/e2e/manifests/FILE.
  void apply_file(const std::string& file) const;
  // A claim that is bound to a new folder of the lab's. Returns the folder.
  std::string add_claim(const std::string& name) const;  // NOLINT(modernize-use-nodiscard): not all look inside
  // Lets the user guest do that. `verbs` are separated by commas, and `resource` may be TYPE/SUBRESOURCE.
  void allow_guest(const std::string& verbs, const std::string& resource) const;
  // From now on, only pods that meet the Pod Security Standard `restricted` are admitted.
  void restrict() const;
  [[nodiscard]] std::string get(const std::string& objects, const std::string& jsonpath) const;
  void await(const std::string& objects, const std::string& jsonpath, const std::string& part) const;
  // Returns the log.
  // NOLINTNEXTLINE(modernize-use-nodiscard): often run only to wait
  std::string await_log(const std::string& source, const std::string& text,
                        int times = 1) const;  // NOLINT(modernize-use-nodiscard): often called to wait

  // The pod that debug has made of `original`.
  [[nodiscard]] std::string copy_of(const std::string& original) const;
  // Every pod and ConfigMap that debug has made, by its name or by its label.
  [[nodiscard]] std::string leftovers() const;

 private:
  std::string name_;
};

// The Deployment web, whose pods have the label app=web. Each line of `pod_spec` follows a newline and six spaces.
std::string web_deployment(const std::string& pod_spec);

// As `kubectl podinit`, for which the lab's docker knows its images.
std::string plugin_with_docker();
// As `kubectl podinit`, for which crane, skopeo and docker know no image.
std::string plugin_with_no_tools();
// The plugin's file, with podinit, podinit-tls and podinit-shell beside it.
std::string plugin_path();

// Waits for the prompt of the shell that debug or ctl opens on a terminal.
void await_prompt(support::Child& terminal);
// Types a line at that shell, and returns what it has printed.
std::string ask(support::Child& terminal, const std::string& line);

}  // namespace e2e
