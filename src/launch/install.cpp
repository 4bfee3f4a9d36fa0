#include "launch/install.h"

#include <sys/stat.h>

#include <cstdio>

#include "base/status.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/self.h"

namespace podinit {
namespace {

Result<> copy(int from, int to) {
  std::array<char, 16384> buffer;
  for (;;) {
    TRY_LET(bytes, read_all(from, buffer));
    if (bytes.empty()) break;
    TRY(write_all(to, bytes));
  }
  TRY(SYS(fchmod, to, 0755));
  return SYS(fsync, to);  // where a full disk may show only now
}

// By a rename, which also works over a podinit that is running.
Result<> replace(const Path& path, int source) {
  Path draft(first(path.view(), path.size() - base_name(path.view()).size()));
  draft.format(".podinit.{}.{}", {::getpid(), read_clock()});
  TRY_LET(file, open_file(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL));
  Result<> done = copy(source, file.get());
  file.close();  // a file that is open for writing cannot be executed
  if (done) done = SYS(rename, draft.c_str(), path.c_str());
  if (!done) SYS(unlink, draft.c_str()).ignore();
  return done;
}

const char* fix_for(int code) {
  if (code == ENOENT || code == ENOTDIR) return "; create or mount the folder first";
  if (code == EROFS || code == EACCES) return "; choose a writable folder, such as an emptyDir";
  return code == ENOSPC || code == EDQUOT ? "; make room on that disk" : "";
}

bool report(Result<> done, const Path& path, Log& log) {
  if (!done) log.error("cannot install to {}: {e}{}", {path.view(), done.code(), fix_for(done.code())});
  return static_cast<bool>(done);
}

}  // namespace

int install(Str destination, const char* invoked_as, Log& log) {
  Path path(destination);
  struct stat entry {};
  const bool exists = static_cast<bool>(SYS(stat, path.c_str(), &entry));
  if (exists && !S_ISDIR(entry.st_mode) && !S_ISREG(entry.st_mode)) {
    log.error("cannot install to {}: it is neither a file nor a folder", {destination});
    return status::refused;
  }
  if (destination.ends_with('/') || S_ISDIR(entry.st_mode)) {
    path.add(destination.ends_with('/') ? "podinit" : "/podinit");
  }
  Result<Fd> own_file = open_file("/proc/self/exe");
  if (!own_file && contains(invoked_as, '/')) own_file = open_file(invoked_as);
  const Fd* const source = own_file.get();
  if (source == nullptr) {
    log.error("cannot install: cannot read podinit's own file: {e}", {own_file.code()});
    return status::refused;
  }
  // The shell first, so that whoever finds podinit finds both.
  FixedText<256> shell;
  if (find_podinit_shell(shell)) {
    Path beside(first(path.view(), path.size() - base_name(path.view()).size()));
    beside.add("podinit-shell");
    const Result<Fd> opened = open_file(shell.c_str());
    const Fd* const file = opened.get();
    if (!report(file != nullptr ? replace(beside, file->get()) : opened.error(), beside, log)) return status::refused;
  }
  return report(replace(path, source->get()), path, log) ? 0 : status::refused;
}

}  // namespace podinit
