#include "plugin/inject/manifests.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>
#include <sstream>

namespace plugin {
namespace {

constexpr std::size_t most_mebibytes = 64;
constexpr int most_levels = 500;

std::string read_input(const std::string& file, const std::string& failure) {
  const auto close = [](std::FILE* stream) { static_cast<void>(std::fclose(stream)); };
  const std::unique_ptr<std::FILE, decltype(close)> opened(file == "-" ? nullptr : std::fopen(file.c_str(), "rb"));
  std::FILE* input = file == "-" ? stdin : opened.get();
  if (input == nullptr) throw Failure(failure + std::strerror(errno));
  std::string text;
  std::array<char, 65536> block{};
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), input)) {
    if (text.size() + size > most_mebibytes << 20U) {
      throw Failure(failure + "it is larger than " + std::to_string(most_mebibytes) + " MiB; split it");
    }
    text.append(block.data(), size);
  }
  if (std::ferror(input) != 0) throw Failure(failure + std::strerror(errno));
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');  // or kubectl sees one comment
  return text;
}

Output convert(const std::string& manifests, const std::string& format) {
  return Kubectl{}.attempt({"patch", "--local", "-f", "-", "--type", "merge", "-p", "{}", "-o", format},
                           {.input = manifests});
}

// NOLINTNEXTLINE(misc-no-recursion): `levels` bounds it
bool is_deeper_than(const Json& value, int levels) {
  if (!value.is_structured()) return false;
  bool deeper = levels == 0;
  for (const Json& part : value) deeper = deeper || is_deeper_than(part, levels - 1);
  return deeper;
}

// In YAML's double quotes, which take JSON's escapes, and need more of them: for DEL, C1, U+FFFE and U+FFFF, and for
// the line breaks U+2028 and U+2029.
std::string yaml_quoted(const std::string& text) {
  static const std::map<std::string_view, std::string_view> escapes{
      {"\x7f", "\\x7f"}, {"\u2028", "\\u2028"}, {"\u2029", "\\u2029"}, {"\ufffe", "\\ufffe"}, {"\uffff", "\\uffff"}};
  const std::string json = Json(text).dump();
  std::string quoted;
  for (std::string_view rest = json; !rest.empty();) {
    const auto byte = [&](std::size_t index) -> unsigned { return static_cast<unsigned char>(rest[index]); };
    const std::size_t size = byte(0) >= 0xe0 ? 3 : 1;
    const auto escape = byte(0) < 0x7f ? escapes.end() : escapes.find(rest.substr(0, size));
    if (byte(0) == 0xc2 && byte(1) < 0xa0) {
      quoted += {'\\', 'x', byte(1) < 0x90 ? '8' : '9', std::string_view("0123456789abcdef")[byte(1) % 16]};
      rest.remove_prefix(2);
    } else {
      quoted += escape == escapes.end() ? rest.substr(0, size) : escape->second;
      rest.remove_prefix(size);
    }
  }
  return quoted;
}

// kubectl's YAML writer leaves "<<" and "=" bare, which mean something else, refuses or alters some control characters,
// and writes nothing between two objects. So it is given a plain word in each such place, to be replaced afterwards.
class StandIns {
 public:
  explicit StandIns(const std::string& whole_text) {
    while (whole_text.find(prefix_) != std::string::npos) prefix_ += std::to_string(prefix_.size());
  }

  [[nodiscard]] std::string separator() const { return Json{{"apiVersion", "v1"}, {"kind", prefix_}}.dump(); }

  // NOLINTNEXTLINE(misc-no-recursion): reading has bounded the depth
  Json put_into(const Json& value) {
    if (value.is_string()) return word_for(value.get<std::string>());
    if (!value.is_structured()) return value;
    Json result(value.type());
    for (const auto& part : value.items()) {
      (value.is_array() ? result.emplace_back() : result[word_for(part.key())]) = put_into(part.value());
    }
    return result;
  }

  [[nodiscard]] std::string replace_in(const std::string& yaml) const {
    const std::string_view head = "apiVersion: v1\nkind: ";
    std::string result;
    std::size_t done = 0;
    for (std::size_t at = 0; (at = yaml.find(prefix_, done)) != std::string::npos;) {
      const std::size_t after = at + prefix_.size();
      const bool is_separator = yaml[after] == '\n';
      result.append(yaml, done, at - done - (is_separator ? head.size() : 0));
      done = is_separator ? after : yaml.find('_', after + 1) + 1;
      result += is_separator ? "---" : quoted_.at(yaml.substr(at, done - at));
    }
    return result.append(yaml, done);
  }

 private:
  std::string word_for(const std::string& text) {
    const std::string quoted = yaml_quoted(text);
    if (text != "<<" && text != "=" && quoted == Json(text).dump()) return text;
    std::string word = prefix_ + "_" + std::to_string(quoted_.size()) + "_";
    quoted_[word] = quoted;
    return word;
  }

  std::string prefix_ = "PodinitStandIn";
  std::map<std::string, std::string> quoted_;
};

std::string write_yaml(const std::vector<Json>& objects) {
  StandIns stand_ins(Json(objects).dump());
  std::string stream;
  for (const Json& object : objects) {
    stream += (stream.empty() ? "" : stand_ins.separator()) + stand_ins.put_into(object).dump();
  }
  const Output output = convert(stream, "yaml");
  if (output.status != 0) throw Failure("cannot write the manifests: " + reason_of(output));
  return stand_ins.replace_in(output.out);
}

}  // namespace

Manifests read_manifests(const std::string& file) {
  const std::string failure = "cannot read " + (file == "-" ? "stdin" : file) + ": ";
  const std::string input = read_input(file, failure);
  // Compact, since the indentation of `-o json` grows with the square of the depth.
  const Output output = convert(input, "jsonpath={@}");
  const bool is_empty = output.err.find("no objects passed") != std::string::npos;
  if (output.status != 0 && !is_empty) throw Failure(failure + reason_of(output));
  Manifests manifests{{}, Json::accept(input)};
  for (std::istringstream stream(output.out); !(stream >> std::ws).eof();) {
    stream >> manifests.objects.emplace_back();
    if (is_deeper_than(manifests.objects.back(), most_levels)) {
      throw Failure(failure + "it is nested deeper than " + std::to_string(most_levels) + " levels");
    }
  }
  return manifests;
}

std::string text_of(const Manifests& manifests) {
  const std::vector<Json>& objects = manifests.objects;
  if (objects.empty()) return "";
  if (!manifests.is_json) return write_yaml(objects);
  const Json all = objects.size() == 1 ? objects[0] : Json{{"apiVersion", "v1"}, {"kind", "List"}, {"items", objects}};
  return all.dump(2) + "\n";
}

}  // namespace plugin
