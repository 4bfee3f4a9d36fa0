#include "confine/profile.h"

#include <linux/seccomp.h>

#include <cerrno>

#include "base/keywords.h"
#include "base/vector.h"
#include "confine/errno_names.h"

namespace podinit {
namespace {

using Node = Json::Node;
constexpr std::nullptr_t none = nullptr;
constexpr std::size_t most_comparisons = 64;
// In a whole profile. libseccomp's time grows much faster than these do. Podman's has some 450 calls and 20 tests.
constexpr std::size_t most_calls = 4096;
constexpr std::size_t most_tests = 512;

using Choice = Keyword<std::uint32_t>;
constexpr std::array<Choice, 3> filter_flags{{{"TSYNC", SECCOMP_FILTER_FLAG_TSYNC},
                                              {"LOG", SECCOMP_FILTER_FLAG_LOG},
                                              {"SPEC_ALLOW", SECCOMP_FILTER_FLAG_SPEC_ALLOW}}};
constexpr std::array<Choice, 8> actions{{{"KILL", SECCOMP_RET_KILL_THREAD},
                                         {"KILL_THREAD", SECCOMP_RET_KILL_THREAD},
                                         {"KILL_PROCESS", SECCOMP_RET_KILL_PROCESS},
                                         {"TRAP", SECCOMP_RET_TRAP},
                                         {"ERRNO", SECCOMP_RET_ERRNO},
                                         {"TRACE", SECCOMP_RET_TRACE},
                                         {"LOG", SECCOMP_RET_LOG},
                                         {"ALLOW", SECCOMP_RET_ALLOW}}};
constexpr std::array<Choice, 7> operators{{{"NE", Comparison::ne},
                                           {"LT", Comparison::lt},
                                           {"LE", Comparison::le},
                                           {"EQ", Comparison::eq},
                                           {"GE", Comparison::ge},
                                           {"GT", Comparison::gt},
                                           {"MASKED_EQ", Comparison::masked_eq}}};

// 5.10 as 5010; nothing for text that does not begin so.
std::optional<std::uint64_t> kernel_version(Str text) {
  const auto major = parse_unsigned(take_until(text, '.'), 999);
  const auto minor = parse_unsigned(first(text, text.find_first_not_of("0123456789")), 999);
  if (!major || !minor) return std::nullopt;
  return *major * 1000 + *minor;
}

class Reader {
 public:
  Reader(Json& json, ProfileCompiler& compiler) : json_(json), compiler_(compiler) {}

  void read() {
    const auto [action, errno_number, errno_name, architectures, map, calls, flags, listener, metadata] =
        fields<9>(json_.root(),
                  "defaultAction defaultErrnoRet defaultErrno architectures archMap syscalls flags listenerPath "
                  "listenerMetadata");
    if (!string(listener).empty()) json_.fail(listener, "the key \"listenerPath\" cannot be honoured");
    if (!string(metadata).empty()) json_.fail(metadata, "the key \"listenerMetadata\" cannot be honoured");
    if (action == none) json_.fail(json_.root(), "defaultAction is missing");
    if (!json_.read_list(architectures).empty() && !json_.read_list(map).empty()) {
      json_.fail(map, "give architectures or archMap, not both");
    }
    // As under runc. Some kernels otherwise turn speculation off for a filtered process, which slows it.
    unsigned bits = flags == none ? SECCOMP_FILTER_FLAG_SPEC_ALLOW : 0;
    for (Node flag : json_.read_list(flags)) {
      bits |= choose(flag, "SECCOMP_FILTER_FLAG_", filter_flags);
    }
    const FilterAction fallback = read_action(action, errno_number, errno_name);
    if (json_.failed()) return;
    check(json_.root(), compiler_.begin(fallback, bits));
    add_architectures(architectures);
    for (Node entry : json_.read_list(map)) {
      const auto [main, others] = fields<2>(entry, "architecture subArchitectures");
      Str name = string(main);
      if (take_prefix(name, "SCMP_ARCH_") && name == compiler_.machine().architecture) add_architectures(others);
    }
    for (Node rule : json_.read_list(calls)) read_rule(rule);
  }

 private:
  template <std::size_t Count>
  std::array<Node, Count> fields(Node object, Str keys) {
    std::array<Node, Count> values;
    json_.read_object(object, keys, values);
    return values;
  }

  // Good until the next.
  Str string(Node node) { return json_.read_string(node, string_); }

  void check(Node at, int code) {
    if (code != 0) json_.fail(at, "libseccomp refuses this: {e}", {code});
  }

  // The text after `prefix`, which has to be one of the blank-separated `words`.
  Str word_after(Node node, Str prefix, Str words) {
    Str word = string(node);
    if (!(take_prefix(word, prefix) && is_one_of(words, word)) && node != none) {
      json_.fail(node, "{} cannot be honoured; expected {} and one of {}", {string_.view(), prefix, words});
    }
    return word;
  }

  std::uint32_t choose(Node node, Str prefix, std::span<const Choice> choices) {
    FixedText<128> words;
    for (const Choice& choice : choices) words.format("{} ", {choice.word});
    return value_of(choices, word_after(node, prefix, trim(words.view()))).value_or(choices[0].value);
  }

  FilterAction read_action(Node action, Node errno_number, Node errno_name) {
    const FilterAction chosen = choose(action, "SCMP_ACT_", actions);
    auto code = errno_number == none ? EPERM : static_cast<int>(json_.read_number(errno_number, largest_errno));
    if (const Str name = string(errno_name); !name.empty()) {
      if (!parse_errno(name)) json_.fail(errno_name, "{} is no errno", {name});
      code = parse_errno(name).value_or(0);
    }
    return chosen == SECCOMP_RET_ERRNO || chosen == SECCOMP_RET_TRACE ? chosen | static_cast<FilterAction>(code)
                                                                      : chosen;
  }

  void add_architectures(Node list) {
    constexpr Str known =
        "X86 X86_64 X32 ARM AARCH64 MIPS MIPS64 MIPS64N32 MIPSEL MIPSEL64 MIPSEL64N32 PPC PPC64 PPC64LE S390 S390X "
        "PARISC PARISC64 RISCV64 LOONGARCH64 M68K SH SHEB";
    for (Node name : json_.read_list(list)) {
      const Str architecture = word_after(name, "SCMP_ARCH_", known);
      if (!json_.failed()) check(name, compiler_.add_architecture(architecture));
    }
  }

  // `includes` holds if all its conditions do, and `excludes` if any does. One of a list of arches is enough for both.
  bool holds(Node conditions, bool needs_all) {
    const auto [caps, arches, kernel] = fields<3>(conditions, "caps arches minKernel");
    bool result = needs_all;
    const auto note = [&](bool met) { result = needs_all ? result && met : result || met; };
    for (Node cap : json_.read_list(caps)) {
      note(compiler_.has_capability(string(cap).data()));
    }
    bool listed = false;
    for (Node arch : json_.read_list(arches)) {
      listed = string(arch) == compiler_.machine().alias || listed;
    }
    if (!json_.read_list(arches).empty()) note(listed);
    if (const Str text = string(kernel); !text.empty()) {
      if (!kernel_version(text)) json_.fail(kernel, "expected a kernel version such as 4.8");
      note(kernel_version(compiler_.machine().kernel) >= kernel_version(text));
    }
    return result;
  }

  // True if one argument is tested twice.
  bool read_comparisons(Node list, Vector<Comparison>& comparisons) {
    unsigned tested = 0;
    bool repeats = false;
    for (Node test : json_.read_list(list)) {
      const auto [index, op, value, value_two] = fields<4>(test, "index op value valueTwo");
      if (op == none) json_.fail(test, "op is missing");
      const Comparison comparison{static_cast<unsigned>(json_.read_number(index, 5)),
                                  static_cast<Comparison::Op>(choose(op, "SCMP_CMP_", operators)),
                                  json_.read_number(value, ~std::uint64_t{0}),
                                  json_.read_number(value_two, ~std::uint64_t{0})};
      repeats = repeats || (tested >> comparison.index & 1) != 0;
      tested |= 1U << comparison.index;
      if (!comparisons.push(comparison)) json_.fail(test, "a rule takes at most {} tests", {most_comparisons});
    }
    return repeats;
  }

  void read_rule(Node rule) {
    const auto [names, name, action, errno_number, errno_name, args, includes, excludes] =
        fields<8>(rule, "names name action errnoRet errno args includes excludes");
    if (action == none) json_.fail(rule, "action is missing");
    const bool has_name = !string(name).empty();
    if (has_name && !json_.read_list(names).empty()) json_.fail(name, "give name or names, not both");
    const FilterAction chosen = read_action(action, errno_number, errno_name);
    std::array<Comparison, most_comparisons> room;
    Vector<Comparison> comparisons(room);
    const bool alternatives = read_comparisons(args, comparisons);
    const bool included = holds(includes, true);
    const bool applies = !holds(excludes, false) && included;

    const std::span<const Comparison> tests = comparisons;
    for (Node call : has_name ? std::span<const Node>(&name, 1) : json_.read_list(names)) {
      calls_ += applies ? 1 : 0;
      tests_ += applies ? tests.size() : 0;
      if (calls_ > most_calls || tests_ > most_tests) {
        json_.fail(call, "a profile takes at most {} calls and {} tests of arguments", {most_calls, most_tests});
      }
      const char* text = string(call).data();
      for (std::size_t i = 0; applies && !json_.failed() && i < (alternatives ? tests.size() : 1); ++i) {
        check(call, compiler_.add_rule(text, chosen, alternatives ? tests.subspan(i, 1) : tests));
      }
    }
  }

  Json& json_;
  ProfileCompiler& compiler_;
  Json::String string_;
  std::size_t calls_ = 0;
  std::size_t tests_ = 0;
};

}  // namespace

void read_profile(Json& json, ProfileCompiler& compiler) { Reader(json, compiler).read(); }

}  // namespace podinit
