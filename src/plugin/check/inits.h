// Knows a container init among processes, and what its options make it do with a signal.
#pragma once

#include "config/config.h"
#include "plugin/check/snapshot.h"

namespace plugin {

// A forwarder passes a signal on, and ends when its child does: tini, dumb-init or catatonit.
enum class Init : std::uint8_t { none, forwarder, podinit };

Init init_of(const Seen& process);

// An init's options, as podinit reads them. It knows the others' too, since it can run under their names.
class InitOptions {
 public:
  // `from_spec` stands in for the variables of a process whose own could not be read.
  InitOptions(const Seen& init, const Words& from_spec);
  InitOptions(const InitOptions&) = delete;
  InitOptions& operator=(const InitOptions&) = delete;

  podinit::Config config;

 private:
  Words arguments_;
  Words environment_;
  std::vector<char*> argument_pointers_;
  std::vector<podinit::Str> room_;
};

}  // namespace plugin
