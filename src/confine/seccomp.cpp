#include "confine/seccomp.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstring>

#include "confine/credentials.h"
#include "confine/errno_names.h"
#include "confine/profile.h"
#include "os/file.h"
#include "os/pages.h"
#include "os/sys.h"

namespace podinit {
namespace {

struct Abi {
  Str name;
  Str alias;
  std::uint32_t token;
};

// Those that this machine's kernel can run, its own first. A profile's others can never apply.
#if defined(__x86_64__)
constexpr std::array abis{Abi{"X86_64", "amd64", SCMP_ARCH_X86_64}, Abi{"X86", "", SCMP_ARCH_X86},
                          Abi{"X32", "", SCMP_ARCH_X32}};
#elif defined(__aarch64__)
constexpr std::array abis{Abi{"AARCH64", "arm64", SCMP_ARCH_AARCH64}, Abi{"ARM", "", SCMP_ARCH_ARM}};
#elif defined(__arm__)
constexpr std::array abis{Abi{"ARM", "arm", SCMP_ARCH_ARM}};
#elif defined(__riscv) && __riscv_xlen == 64
constexpr std::array abis{Abi{"RISCV64", "riscv64", SCMP_ARCH_RISCV64}};
#elif defined(__powerpc64__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
constexpr std::array abis{Abi{"PPC64LE", "ppc64le", SCMP_ARCH_PPC64LE}};
#elif defined(__s390x__)
constexpr std::array abis{Abi{"S390X", "s390x", SCMP_ARCH_S390X}, Abi{"S390", "", SCMP_ARCH_S390}};
#else
#error "add this architecture's ABIs here, or build with -Dseccomp=disabled"
#endif

// x32 calls come as x86_64's, with this bit in their number. No other ABI has numbers that high.
constexpr std::uint32_t x32_bit = 0x40000000;

constexpr FilterAction fail_with(int code) { return SECCOMP_RET_ERRNO | static_cast<FilterAction>(code); }

// The few instructions that go before libseccomp's.
class Prologue {
 public:
  explicit Prologue(std::span<sock_filter> room) : program(room) {}

  void load_architecture() { add(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)); }
  void load_number() { add(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)); }
  void skip_if(std::uint16_t test, std::uint32_t value, std::uint8_t count) { add(BPF_JMP | test, value, count, 0); }
  void skip_unless(std::uint16_t test, std::uint32_t value, std::uint8_t count) {
    add(BPF_JMP | test, value, 0, count);
  }
  void answer(FilterAction action) { add(BPF_RET, action); }

  Vector<sock_filter> program;

 private:
  void add(int code, std::uint32_t value, std::uint8_t if_true = 0, std::uint8_t if_false = 0) {
    program.push({static_cast<std::uint16_t>(code), if_true, if_false, value});
  }
};

// The other ABIs are shut altogether: they have further names for the same deeds, such as setuid32 and socketcall.
void deny_calls(std::span<const Str> calls, Prologue& out, Text& error) {
  out.load_architecture();
  out.skip_unless(BPF_JEQ, abis[0].token, 2);
  out.load_number();
  out.skip_unless(BPF_JGE, x32_bit, 1);
  out.answer(fail_with(EPERM));
  for (const Str item : calls) {
    Str errno_name = item;
    Json::String name;
    for (const char c : trim(take_until(errno_name, ':'))) name.add(to_lower(c));
    const int number = seccomp_syscall_resolve_name(name.c_str());
    const std::optional<int> code = contains(item, ':') ? parse_errno(errno_name) : EPERM;
    if (number == __NR_SCMP_ERROR || code.value_or(0) == 0) {
      return error.format("--seccomp-deny: bad value '{}'; expected a system call, as in mount or mount:ENOSYS",
                          {first(item, 64)});
    }
    if (number < 0) continue;  // one that this architecture does not have
    out.skip_unless(BPF_JEQ, static_cast<std::uint32_t>(number), 1);
    out.answer(fail_with(code.value_or(0)));
  }
}

static_assert(int{Comparison::ne} == SCMP_CMP_NE && int{Comparison::masked_eq} == SCMP_CMP_MASKED_EQ);

class Compiler final : public ProfileCompiler {
 public:
  Compiler(CapSet bounding, Text& warnings) : bounding_(bounding), warnings_(warnings) {}

  Result<> prepare() { return SYS(uname, &system_); }
  [[nodiscard]] unsigned flags() const { return flags_; }

  [[nodiscard]] Machine machine() const override { return {abis[0].name, abis[0].alias, system_.release}; }
  [[nodiscard]] bool has_capability(const char* name) const override {
    return (parse_capability(name).value_or(0) & bounding_) != 0;
  }

  int begin(FilterAction fallback, unsigned flags) override {
    fallback_ = fallback;
    flags_ = flags;
    seccomp_api_set(3);  // no probing: the kernel has its say when the filter is loaded
    context_ = seccomp_init(fallback);
    if (context_ == nullptr) return EINVAL;
    const int code = seccomp_attr_set(context_, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS);
    return -(code != 0 ? code : seccomp_attr_set(context_, SCMP_FLTATR_CTL_OPTIMIZE, 2));
  }

  int add_architecture(Str name) override {
    for (const Abi& abi : abis) {
      if (equal_any_case(abi.name, name) && seccomp_arch_exist(context_, abi.token) != 0) {
        return -seccomp_arch_add(context_, abi.token);
      }
    }
    return 0;
  }

  int add_rule(const char* call, FilterAction action, std::span<const Comparison> comparisons) override {
    const int number = seccomp_syscall_resolve_name(call);
    if (number == __NR_SCMP_ERROR && action != SECCOMP_RET_ALLOW && action != SECCOMP_RET_LOG) {
      warnings_.format("podinit knows no system call {v}, so the rule against it has no effect\n", {call});
    }
    if (number == __NR_SCMP_ERROR) return 0;
    for (std::size_t i = 0; i < abis.size(); ++i) {
      newest_[i] = std::max(newest_[i], seccomp_syscall_resolve_name_arch(abis[i].token, call));
    }
    knows_clone3_ = knows_clone3_ || Str(call) == "clone3";
    if (action == fallback_) return 0;
    std::array<scmp_arg_cmp, 6> tests{};
    std::ranges::transform(comparisons, tests.begin(), [](const Comparison& c) {
      return scmp_arg_cmp{c.index, static_cast<scmp_compare>(c.op), c.value, c.value_two};
    });
    return -seccomp_rule_add_array(context_, action, number, static_cast<unsigned>(comparisons.size()), tests.data());
  }

  // A libc falls back from a call that is newer than the profile only if it gets ENOSYS.
  void answer_newer_calls(Prologue& out) {
    const FilterAction kind = fallback_ & SECCOMP_RET_ACTION_FULL;
    if (kind == SECCOMP_RET_ALLOW || kind == SECCOMP_RET_LOG || kind == SECCOMP_RET_TRACE) return;
    for (std::size_t i = 0; i < abis.size(); ++i) {
      if (seccomp_arch_exist(context_, abis[i].token) != 0) continue;
      const bool x32 = abis[i].token == SCMP_ARCH_X32;
      out.load_architecture();
      out.skip_unless(BPF_JEQ, x32 ? abis[0].token : abis[i].token, 4);
      out.load_number();
      x32 ? out.skip_unless(BPF_JGE, x32_bit, 2) : out.skip_if(BPF_JGE, x32_bit, 2);
      out.skip_unless(BPF_JGT, static_cast<std::uint32_t>(newest_[i]), 1);
      out.answer(fail_with(ENOSYS));
    }
    // No thread can start without this, even where the profile names some later call.
    if (!knows_clone3_) add_rule("clone3", fail_with(ENOSYS), {});
  }

  // libseccomp writes only to a descriptor. Returns the number of bytes.
  Result<> export_to(std::span<char> out) const {
    std::array<int, 2> ends{};
    TRY(SYS(pipe2, ends.data(), O_NONBLOCK));
    TRY(SYS(fcntl, ends[1], F_SETPIPE_SZ, longest_filter));
    if (const int code = seccomp_export_bpf(context_, ends[1]); code != 0) return Error{"libseccomp", -code};
    return SYS(read, ends[0], out.data(), out.size());
  }

 private:
  CapSet bounding_;
  Text& warnings_;
  utsname system_{};
  scmp_filter_ctx context_ = nullptr;
  FilterAction fallback_ = 0;
  unsigned flags_ = 0;
  std::array<int, abis.size()> newest_{};
  bool knows_clone3_ = false;
};

Result<> read_rules(Str path, Compiler& compiler, Text& error, Text& warnings) {
  const Pages text(Json::longest + 1);
  if (text.empty()) return no_memory;
  TRY(compiler.prepare());
  TRY_LET(file, Fd::adopt(SYS(open, Path(path).c_str(), O_RDONLY | O_NOCTTY)));  // blocking: it may be a pipe
  TRY_LET(content, read_all(file.get(), text.as()));
  Json json(content, error, warnings);
  read_profile(json, compiler);
  return {};
}

}  // namespace

std::size_t compile_filter(const Config& config, CapSet bounding, std::span<char> out, Text& error, Text& warnings) {
  const std::span<char> code = out.subspan(sizeof(FilterHeader));
  Prologue prologue({reinterpret_cast<sock_filter*>(code.data()), code.size() / sizeof(sock_filter)});
  if (!config.denied_calls.empty()) deny_calls(config.denied_calls, prologue, error);
  if (config.seccomp.empty()) prologue.answer(SECCOMP_RET_ALLOW);
  FilterHeader header{SECCOMP_FILTER_FLAG_SPEC_ALLOW};
  std::memcpy(out.data(), &header, sizeof header);
  if (config.seccomp.empty() || !error.empty()) {
    return sizeof(FilterHeader) + prologue.program.size() * sizeof(sock_filter);
  }

  Compiler compiler(bounding, warnings);
  FixedText<512> fault;
  Result<> size = read_rules(config.seccomp, compiler, fault, warnings);
  if (size && fault.empty()) compiler.answer_newer_calls(prologue);
  const std::size_t start = prologue.program.size() * sizeof(sock_filter);
  if (size && fault.empty()) size = compiler.export_to(code.subspan(start));
  if (!size) fault.format("{}: {e}", {size.error().operation, size.code()});
  const std::size_t total = start + static_cast<std::size_t>(size.value_or(0));
  if (total > BPF_MAXINSNS * sizeof(sock_filter)) fault.add("it needs more than the kernel's 4096 instructions");
  if (!fault.empty()) error.format("--seccomp {}: {}", {config.seccomp, fault.view()});
  header = {compiler.flags()};
  std::memcpy(out.data(), &header, sizeof header);
  return sizeof header + total;
}

}  // namespace podinit
