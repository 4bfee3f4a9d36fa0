#include "confine/credentials.h"

#include <linux/filter.h>
#include <linux/magic.h>
#include <linux/seccomp.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <termios.h>

#include <algorithm>
#include <cstring>

#include "os/pages.h"
#include "os/sys.h"

#ifdef SYS_setresuid32  // on 32 bits, the plain names are those of the calls that take 16-bit ids
#undef SYS_setgroups
#undef SYS_setresgid
#undef SYS_setresuid
// NOLINTBEGIN(*-identifier-naming)
#define SYS_setgroups SYS_setgroups32
#define SYS_setresgid SYS_setresgid32
#define SYS_setresuid SYS_setresuid32
// NOLINTEND(*-identifier-naming)
#endif

namespace podinit {
namespace {

class CapState {
 public:
  explicit CapState(cap_t state) : state_(state) {}
  CapState(const CapState&) = delete;
  CapState& operator=(const CapState&) = delete;
  ~CapState() { cap_free(state_); }

  [[nodiscard]] cap_t get() const { return state_; }

  [[nodiscard]] CapSet read(cap_flag_t which) const {
    CapSet set = 0;
    for (int capability = 0; capability < cap_max_bits(); ++capability) {
      cap_flag_value_t value = CAP_CLEAR;
      cap_get_flag(state_, capability, which, &value);
      if (value == CAP_SET) set |= cap_bit(capability);
    }
    return set;
  }

  void write(cap_flag_t which, CapSet set) const {
    for (int capability = 0; capability < cap_max_bits(); ++capability) {
      if ((set & cap_bit(capability)) != 0) cap_set_flag(state_, which, 1, &capability, CAP_SET);
    }
  }

 private:
  cap_t state_;
};

// Not by libcap, which turns the EINVAL of a kernel with no such set into EPERM.
Result<> is_ambient(int capability) { return SYS(prctl, PR_CAP_AMBIENT, PR_CAP_AMBIENT_IS_SET, capability, 0, 0); }

Result<Capabilities> read_capabilities() {
  cap_t own = nullptr;
  TRY(sys::call("capget", [&] { return (own = cap_get_proc()) != nullptr ? 0 : -1; }));
  const CapState state(own);
  Capabilities caps{state.read(CAP_PERMITTED), state.read(CAP_EFFECTIVE), state.read(CAP_INHERITABLE)};
  // Where libcap's probing was refused, the sets would look empty, and nothing would be dropped.
  if (cap_max_bits() <= CAP_AUDIT_READ) return Error{"counting the capabilities", ENOSYS};
  for (int capability = 0; capability < cap_max_bits(); ++capability) {
    TRY_LET(bound, SYS(cap_get_bound, capability));
    if (bound != 0) caps.bounding |= cap_bit(capability);
    if ((caps.inheritable & cap_bit(capability)) == 0) continue;
    const Result<> ambient = is_ambient(capability);
    if (!ambient && ambient.code() != EINVAL) return ambient.error();
    if (ambient.value_or(0) != 0) caps.ambient |= cap_bit(capability);
  }
  return caps;
}

Result<> set_capabilities(const Capabilities& caps) {
  const CapState state(cap_init());
  state.write(CAP_PERMITTED, caps.permitted);
  state.write(CAP_EFFECTIVE, caps.effective);
  state.write(CAP_INHERITABLE, caps.inheritable);
  return SYS(cap_set_proc, state.get());
}

// Opening /dev/stdout checks the owner of what is behind it. Only what ends with the container is podinit's to give
// away: a pipe with no name, or the terminal of its own session. The descriptors themselves work either way.
void hand_over_stdio(Id uid) {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
    struct statfs home {};
    const bool is_pipe = SYS(fstatfs, fd, &home) && home.f_type == PIPEFS_MAGIC;
    const int session = SYS(tcgetsid, fd).value_or(0);
    if (!is_pipe && session != 1 && session != ::getpid()) continue;
    if (!SYS(fchown, fd, uid, static_cast<gid_t>(-1)) && is_pipe) SYS(fchmod, fd, 0666).ignore();
  }
}

// Past libc, which would bring along the means to do this in every thread. podinit has one.
Result<> change_ids(const Privileges& current, const Privileges& wanted) {
  const bool changes_groups = !same_groups(current, wanted);
  if (changes_groups) {
    TRY(SYS_RAW(setgroups, wanted.groups.size(), wanted.groups.data()));
    TRY(SYS_RAW(setresgid, wanted.gid, wanted.gid, wanted.gid));
  }
  if (current.uid == wanted.uid) return {};
  TRY(SYS(prctl, PR_SET_KEEPCAPS, 1, 0, 0, 0));  // or leaving root would empty the permitted set
  TRY(SYS_RAW(setresuid, wanted.uid, wanted.uid, wanted.uid));
  return SYS(prctl, PR_SET_KEEPCAPS, 0, 0, 0, 0);
}

Result<> read_ids(Privileges& own) {
  std::array<Id, 3> ids{};  // real, effective and saved
  const auto common = [&] { return ids[0] == ids[1] && ids[1] == ids[2] ? ids[0] : Privileges::mixed; };
  TRY(SYS(getresuid, ids.data(), &ids[1], &ids[2]));
  own.uid = common();
  TRY(SYS(getresgid, ids.data(), &ids[1], &ids[2]));
  own.gid = common();
  return {};
}

Result<> read_back(const Privileges& wanted, const Capabilities& expected) {
  const Pages room(Privileges::most_groups * sizeof(Id));
  TRY_LET(own, room.empty() ? no_memory : read_privileges(room.as<Id>()));
  const bool holds = own.uid == wanted.uid && same_groups(own, wanted) && own.caps == expected;
  return holds ? Result<>() : Error{"reading the result back", EPERM};
}

}  // namespace

Result<Privileges> read_privileges(std::span<Id> groups) {
  Privileges own;
  TRY(read_ids(own));
  TRY_LET(count, SYS(getgroups, static_cast<int>(groups.size()), groups.data()));
  own.groups = sort_groups(groups.first(static_cast<std::size_t>(count)));
  TRY_LET(caps, read_capabilities());
  own.caps = caps;
  own.has_ambient_set = is_ambient(CAP_CHOWN).code() != EINVAL;
  own.no_new_privs = SYS(prctl, PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0).value_or(0) == 1;
  return own;
}

Result<> shed_capabilities(CapSet unwanted) {
  TRY_LET(caps, read_capabilities());
  caps.keep_only(~unwanted);
  return set_capabilities(caps);
}

Result<> load_filter(Str filter) {
  FilterHeader header;
  std::memcpy(&header, filter.data(), std::min(filter.size(), sizeof header));
  const Str instructions = skip(filter, sizeof header);
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the kernel only reads them
  auto* start = reinterpret_cast<sock_filter*>(const_cast<char*>(instructions.data()));
  const sock_fprog program{static_cast<unsigned short>(instructions.size() / sizeof(sock_filter)), start};
  const auto load = [&](std::uint64_t flags) {
    return SYS_RAW(seccomp, SECCOMP_SET_MODE_FILTER, static_cast<unsigned>(flags), &program);
  };
  // SPEC_ALLOW only asks for speed, and gVisor does not know it.
  const Result<> loaded = load(header.flags);
  return loaded.code() == EINVAL ? load(header.flags & ~std::uint64_t{SECCOMP_FILTER_FLAG_SPEC_ALLOW}) : loaded;
}

// Each step needs a privilege that a later one removes.
Result<> assume_privileges(const Privileges& current, const Privileges& wanted, CapSet surplus) {
  Capabilities caps = current.caps;
  caps.effective = caps.permitted;
  if (caps != current.caps) TRY(set_capabilities(caps));
  if (wanted.uid != current.uid) hand_over_stdio(wanted.uid);

  caps = wanted.caps;
  caps.permitted |= surplus;
  caps.effective |= surplus;
  // Root regains its bounding set at exec. Where that cannot shrink, no_new_privs stops the regaining.
  if ((current.caps.permitted & cap_bit(CAP_SETPCAP)) == 0) caps.bounding = current.caps.bounding;
  for (int capability = 0; capability < cap_max_bits(); ++capability) {
    if ((current.caps.bounding & ~caps.bounding & cap_bit(capability)) != 0) TRY(SYS(cap_drop_bound, capability));
  }
  TRY(change_ids(current, wanted));
  TRY(set_capabilities(caps));
  // After the ids: leaving root clears the ambient set.
  if (current.caps.ambient != 0) TRY(SYS(cap_reset_ambient));
  for (int capability = 0; capability < cap_max_bits(); ++capability) {
    if ((caps.ambient & cap_bit(capability)) != 0) TRY(SYS(cap_set_ambient, capability, CAP_SET));
  }
  TRY(read_back(wanted, caps));
  if (wanted.no_new_privs || caps.bounding != wanted.caps.bounding) TRY(SYS(prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
  return {};
}

std::optional<CapSet> parse_capability(Str name) {
  take_prefix_any_case(name, "cap_");
  // libcap would take a name's start for the name, if punctuation follows.
  const bool is_word = std::ranges::all_of(name, [](char c) { return c == '_' || to_lower(c) != to_upper(c); });
  cap_value_t value = 0;
  if (!is_word || cap_from_name(FixedText<64>("cap_{}", {name}).c_str(), &value) != 0) return std::nullopt;
  return cap_bit(value);
}

void add_capability_names(Text& out, CapSet set) {
  for (int capability = 0; set != 0; ++capability) {
    if ((set & cap_bit(capability)) == 0) continue;
    set &= ~cap_bit(capability);
    char* name = cap_to_name(capability);
    for (const char c : Str(name != nullptr ? name : "?")) out.add(to_upper(c));
    cap_free(name);
    if (set != 0) out.add(", ");
  }
}

}  // namespace podinit
