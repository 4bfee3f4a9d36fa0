// Another user's identity towards files, for a moment.
#pragma once

#include <cstdint>

namespace podinit {

// It changes nothing except for root with CAP_SETUID and CAP_SETGID.
class FileIdentity {
 public:
  FileIdentity(std::uint64_t user, std::uint64_t group);
  FileIdentity(const FileIdentity&) = delete;
  FileIdentity& operator=(const FileIdentity&) = delete;
  ~FileIdentity();

 private:
  void become(unsigned user, unsigned group) const;

  int dumpable_ = 0;
  int parent_death_signal_ = 0;
};

}  // namespace podinit
