#include "launch/diagnosis.h"

#include <elf.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "base/status.h"
#include "launch/path_search.h"
#include "launch/program.h"
#include "os/file.h"
#include "os/sys.h"
#include "proc/process.h"

namespace podinit {
namespace {

using Kind = ProgramHeader::Kind;
using Start = std::array<char, 2048>;

constexpr int most_interpreters = 4;  // as in the kernel

bool found(Text& out, const char* pattern, Args args = {}) {
  out.format(pattern, args);
  return true;
}

bool exists(const char* path) { return static_cast<bool>(SYS(access, path, F_OK)); }

// The file that execve got furthest with: the first executable one, or else the first entry of that name.
void locate(Str program, char** environment, Text& path) {
  PathSearch search(program, environment);
  while (const char* candidate = search.next()) {
    struct stat entry {};
    if (!SYS(lstat, candidate, &entry)) continue;
    const bool executable = !S_ISDIR(entry.st_mode) && SYS(access, candidate, X_OK);
    if (executable) path.cut_to(0);
    if (path.empty()) path.add(candidate);
    if (executable) return;
  }
}

bool diagnose_missing(Str program, char** environment, Text& out) {
  Str arguments = program;
  const Str name = take_word(arguments);
  if (name.empty()) return found(out, "the command is an empty word; check the variable that it came from");
  if (!arguments.empty()) {
    return found(out, R"(a whole command line was given as one word; split it, as in ["{}", "ARG"], or use sh -c)",
                 {program_word(name)});
  }
  if (name != program) return found(out, "the name has a blank or a carriage return (CRLF) at one end; remove it");
  if (contains(name, '=')) return found(out, "that sets a variable, which takes a shell; put env before it");
  const Path path(name);
  if (!contains(name, '/')) {
    out.format("not found on PATH ({}); ", {search_path(environment)});
    return found(
        out, exists(path.c_str()) ? "write ./{} for the one in this directory" : "install it, or give its full path",
        {name});
  }
  if (SYS(access, path.c_str(), F_OK).code() == EACCES) {
    return found(out, "uid {} may not enter a directory on the way to it; fix that with chmod +x", {::geteuid()});
  }
  return found(out, "no such file; check the path, and that no volume is mounted over it");
}

bool diagnose_entry(const char* path, Text& out) {
  struct stat file {};
  if (!SYS(stat, path, &file)) {
    std::array<char, 256> link;
    const auto size = static_cast<std::size_t>(SYS(readlink, path, link.data(), link.size()).value_or(0));
    return found(out, "{} is a dangling link to {}; install what it points to", {path, Str(link.data(), size)});
  }
  if (S_ISDIR(file.st_mode)) {
    return found(out, "{} is a directory; name a program, or fix the mount that made it one", {path});
  }
  if (!S_ISREG(file.st_mode)) return found(out, "{} is not a regular file; name a program", {path});
  struct statvfs mount {};
  if (SYS(statvfs, path, &mount) && (mount.f_flag & ST_NOEXEC) != 0) {
    return found(out, "{} is on a noexec mount; move it, or mount that with exec", {path});
  }
  if (SYS(access, path, X_OK)) return false;
  return found(out, "{} has no execute bit for uid {}; run chmod +x on it, or set defaultMode: 0755 on its volume",
               {path, ::geteuid()});
}

bool diagnose_crlf(const char* path, const ProgramHeader& header, Text& out) {
  return header.crlf &&
         found(out, "{} has Windows line endings (CRLF); fix it with dos2unix, or eol=lf in .gitattributes", {path});
}

std::array<char, 256> read_loader(int file, const ProgramHeader& header) {
  std::array<char, 256> loader{};
  if (header.loader_offset != 0) {
    SYS(pread, file, loader.data(), loader.size() - 1, static_cast<off_t>(header.loader_offset)).ignore();
  }
  return loader;
}

bool diagnose_elf(const char* path, int file, const ProgramHeader& header, Text& out) {
  Start own_start;
  const std::uint16_t own = parse_program_header(read_file("/proc/self/exe", own_start).value_or("")).machine;
  const bool runs_here = own == 0 || header.machine == own || (own == EM_X86_64 && header.machine == EM_386);
  if (!runs_here) {
    return found(out,
                 "{} is built for another architecture ({}, not {}); build or pull the image with the right --platform",
                 {path, machine_name(header.machine), machine_name(own)});
  }
  const std::array<char, 256> loader = read_loader(file, header);
  if (loader[0] == '\0' || exists(loader.data())) return false;
  const bool musl = Str(loader.data()).find("musl") != Str::npos;
  return found(out, "its ELF loader {} is missing; it is built for {}: use such an image, or link it statically",
               {loader.data(), musl ? "musl (Alpine)" : "glibc (not Alpine)"});
}

bool diagnose_file(const char* path, int depth, Text& out) {
  if (diagnose_entry(path, out)) return true;
  const Fd file = open_file(path).value_or({});
  Start start;
  const ProgramHeader header = parse_program_header(read_all(file.get(), start).value_or(""));
  if (header.byte_order_mark) {
    return found(out, "{} begins with a byte-order mark (BOM); save it as UTF-8 without one", {path});
  }
  switch (header.kind) {
    case Kind::text:
      return file.is_open() && !exists("/bin/sh") && found(out, "{} has no #! line, and there is no /bin/sh", {path});
    case Kind::binary: return found(out, "{} is not a Linux program; build it for Linux", {path});
    case Kind::utf16: return found(out, "{} is UTF-16, with a byte-order mark; save it as UTF-8", {path});
    case Kind::broken_elf: return found(out, "{} is a truncated ELF file; copy it again", {path});
    case Kind::elf: return diagnose_elf(path, file.get(), header, out);
    case Kind::script: break;
  }
  if (diagnose_crlf(path, header, out)) return true;
  const Path interpreter(header.interpreter);
  if (interpreter.empty()) return found(out, "the #! line of {} names no interpreter; write #!/bin/sh", {path});
  struct stat entry {};
  if (!SYS(lstat, interpreter.c_str(), &entry)) {
    return found(out, "its interpreter {} is missing; install it, or change the #! line", {interpreter.view()});
  }
  return depth < most_interpreters && diagnose_file(interpreter.c_str(), depth + 1, out);
}

}  // namespace

bool diagnose_launch(Str program, char** environment, Text& out) {
  Path path("");
  locate(program, environment, path);
  return path.empty() ? diagnose_missing(program, environment, out) : diagnose_file(path.c_str(), 0, out);
}

bool find_loader(Str program, char** environment, Text& path, Text& loader) {
  locate(program, environment, path);
  for (int depth = 0; depth <= most_interpreters; ++depth) {
    const Fd file = open_file(path.c_str()).value_or({});
    Start start;
    const ProgramHeader header = parse_program_header(read_all(file.get(), start).value_or(""));
    if (header.kind == Kind::elf) loader.add(read_loader(file.get(), header).data());
    if (header.kind != Kind::script) break;
    path.cut_to(0);
    locate(base_name(header.interpreter) == "env" ? header.argument : header.interpreter, environment, path);
  }
  return !loader.empty();
}

bool diagnose_script(Str program, char** environment, int status, Text& out) {
  const bool as_env = status == status::cannot_execute || status == status::not_found;
  if (!as_env && status > 2) return false;
  Path path("");
  locate(program, environment, path);
  Start start;
  const ProgramHeader header = parse_program_header(read_file(path.c_str(), start).value_or(""));
  if (may_be_shell(base_name(header.interpreter))) return diagnose_crlf(path.c_str(), header, out);
  if (!as_env || base_name(header.interpreter) != "env") return false;
  if (diagnose_crlf(path.c_str(), header, out)) return true;
  if (header.argument.empty() || header.argument.starts_with('-') || contains(header.argument, '=')) return false;
  path.cut_to(0);
  locate(header.argument, environment, path);
  return path.empty() && found(out, "its interpreter {} is missing from PATH ({}); install it, or change the #! line",
                               {header.argument, search_path(environment)});
}

}  // namespace podinit
