#include "plugin/kube/binaries.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>

namespace plugin {
namespace {

namespace fs = std::filesystem;

struct Architecture {
  const char* kubernetes;
  const char* suffix;
  unsigned elf_machine;  // macOS has no <elf.h>
};

constexpr std::array architectures{
    Architecture{"amd64", "x86_64", 62},     Architecture{"arm64", "aarch64", 183},  Architecture{"arm", "armv7", 40},
    Architecture{"riscv64", "riscv64", 243}, Architecture{"ppc64le", "ppc64le", 21}, Architecture{"s390x", "s390x", 22},
};

// A program that needs a loader would not run in someone else's image. The loader's path follows the headers.
bool is_static_for(const std::string& program, const Architecture& architecture) {
  if (program.size() < 20 || !program.starts_with("\177ELF")) return false;
  const unsigned machine = static_cast<unsigned char>(program[program[5] == 2 ? 19 : 18]);
  return machine == architecture.elf_machine && program.substr(0, 1024).find("/ld") == std::string::npos;
}

std::string base64(const std::string& bytes) {
  const char* alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - at);
    unsigned bits = 0;
    for (std::size_t i = 0; i < count; ++i) bits |= unsigned{static_cast<unsigned char>(bytes[at + i])} << (16 - 8 * i);
    for (std::size_t i = 0; i < 4; ++i) text += i <= count ? alphabet[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

// The first of `names` that the nearer folder has, so that another installation's files do not displace the plugin's.
std::string read_binary(const fs::path& folder, const Words& names, const Architecture& architecture) {
  for (const fs::path& place : {folder, folder.parent_path() / "lib/podinit"}) {
    for (const std::string& name : names) {
      for (const std::string& file : {name + "-" + architecture.suffix, name}) {
        std::ostringstream content;
        content << std::ifstream(place / file, std::ios::binary).rdbuf();
        if (is_static_for(content.str(), architecture)) return content.str();
      }
    }
  }
  throw Failure("there is no static " + names.front() + "-" + architecture.suffix + " in " + folder.string() +
                "; copy it there from a release, or in a checkout run scripts/build " + architecture.suffix);
}

}  // namespace

fs::path own_path(const std::string& invoked_as) {
  if (invoked_as.find('/') != std::string::npos) return fs::canonical(invoked_as);
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (access((fs::path(folder) / invoked_as).c_str(), X_OK) == 0) return fs::canonical(fs::path(folder) / invoked_as);
  }
  throw Failure("cannot find the plugin's own file, " + invoked_as + ", on PATH");
}

std::string read_program(const fs::path& plugin, const Words& names, const std::string& architecture) {
  const auto* found =
      std::ranges::find_if(architectures, [&](auto& known) { return architecture == known.kubernetes; });
  if (found == architectures.end()) throw Failure("podinit is not built for the architecture " + architecture);
  return base64(read_binary(plugin.parent_path(), names, *found));
}

Json read_binaries(const fs::path& plugin, const std::string& architecture) {
  return {{"podinit", read_program(plugin, {"podinit-tls", "podinit"}, architecture)},
          {"podinit-shell", read_program(plugin, {"podinit-shell"}, architecture)}};
}

}  // namespace plugin
