// The real engines. Each comes up when a test first asks for it, and goes down when the run ends.
// From then on its client is on PATH, so a test types what a user types.
//
// No registry is needed. Each engine starts with these images, and the last two are the cluster's alone:
//   busybox:1.35    Debian's static busybox, standing in for the public image
//   example-app:1   examples/Containerfile
//   podinit:0.2.0   /podinit and nothing else
//   static-app:1    /podinit, and a static /app that fails with 2
#pragma once

#include <string>

#include "support/child.h"

namespace e2e {

// Both return the client's name. podinit is dockerd's --init-path, and the pause process of podman's pods.
std::string docker();
std::string podman();
// Puts kubectl on PATH. podinit is the pause process of every pod.
void need_cluster();

// Runs the rest of the test once on each of docker and podman.
std::string each_engine();

// Runs a command with no time limit, since a first start downloads programs, and no assertion, for destructors.
bool succeeds(const std::string& command);

std::string example(const std::string& name);
std::string lab(const std::string& name);
std::string podinit_path();

// Makes ./checkout: the examples, with the binary under test as build/podinit.
void make_checkout();
// Builds an example from the top of such a checkout.
void build_example(const std::string& engine, const std::string& containerfile, const std::string& tag);
// Makes ./root: busybox, and the two users root and nobody.
void make_busybox_root();
// Turns ./root into an image, with one more Containerfile instruction, and removes it.
void import_root(const std::string& engine, const std::string& tag, const std::string& instruction = "CMD [\"sh\"]");

// Copies a program of this machine into ./root/bin, and its libraries to where it looks for them.
void add_to_root(const std::string& program);
// Gives the cluster these images of docker's. `tags` are separated by spaces.
void load_into_cluster(const std::string& tags);

// A detached container, removed at the end of the test.
class Box {
 public:
  Box(std::string engine, const std::string& run_arguments);
  Box(const Box&) = delete;
  Box& operator=(const Box&) = delete;
  ~Box();

  [[nodiscard]] const std::string& name() const { return name_; }
  // "ENGINE VERB CONTAINER REST"
  [[nodiscard]] std::string command(const std::string& verb, const std::string& rest = "") const;
  [[nodiscard]] std::string logs() const;
  void await_log(const std::string& text) const;
  // Both return the exit status. A stop gives more grace than the tests have patience, so a hang fails.
  [[nodiscard]] int stop() const;
  [[nodiscard]] int wait() const;

 private:
  std::string engine_;
  std::string name_;
};

}  // namespace e2e
