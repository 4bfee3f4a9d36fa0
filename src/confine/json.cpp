#include "confine/json.h"

#define JSMN_STATIC
#define JSMN_STRICT
#define JSMN_PARENT_LINKS
#include <jsmn.h>

#include <algorithm>

namespace podinit {

struct Json::Token : jsmntok_t {};

namespace {

bool is_literal(Str text) {
  if (text == "true" || text == "false" || text == "null") return true;
  take_prefix(text, "-");
  const bool octal = text.size() > 1 && text[0] == '0' && is_digit(text[1]);
  return !text.empty() && is_digit(text.front()) && is_digit(text.back()) && !octal &&
         text.find_first_not_of("0123456789.eE+-") == Str::npos;
}

bool is_comment(Str key) {
  while (!key.empty() && contains("_$", key.front())) key.remove_prefix(1);
  return key.starts_with('#') || first(key, 2) == "//" || take_prefix_any_case(key, "comment") ||
         is_one_of("description schema", key);
}

}  // namespace

std::size_t Json::room_for(std::size_t size) { return (std::min(size, longest) + 1) * sizeof(Token); }

Json::Json(Str text, std::span<std::byte> room, Text& error, Text& warnings)
    : text_(text), error_(error), warnings_(warnings), tokens_(static_cast<Token*>(static_cast<void*>(room.data()))) {
  take_prefix(text_, byte_order_mark);
  if (text.size() > longest) {
    error_.add("it is larger than 1 MiB");
  } else if (has_utf16_mark(text) || contains(first(text, 2), '\0')) {
    error_.add("it is UTF-16; save it as UTF-8");
  } else {
    check_depth();
  }
  if (failed()) return;
  jsmn_parser parser;
  jsmn_init(&parser);
  const int outcome =
      jsmn_parse(&parser, text_.data(), text_.size(), tokens_, static_cast<unsigned>(room.size() / sizeof(Token)));
  count_ = static_cast<int>(parser.toknext);
  // Also over the tokens of a text that jsmn refused: the first fault may lie before the place where it stopped.
  Node node = root;
  std::size_t at = 0;
  if (!check_value(node, at) || outcome < 0 || !trim(skip(text_, at)).empty()) {
    while (at < text_.size() && is_blank(text_[at])) ++at;
    fail_at(at, at == text_.size() ? "the JSON ends too early"
                                   : "this is not valid JSON; look for a missing or extra comma or quote");
  }
}

// First, since jsmn takes quadratic time over deep nesting.
void Json::check_depth() {
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text_.size() && !failed(); ++at) {
    const char c = text_[at];
    if (quoted && c == '\\') ++at;
    if (c == '"') quoted = !quoted;
    if (!quoted && (c == ']' || c == '}')) --depth;
    if (!quoted && (c == '[' || c == '{') && ++depth > deepest) {
      fail_at(at, "it is nested more than {} deep", {deepest});
    }
  }
}

// Skips blanks, and then `mark` if that follows.
bool Json::take_mark(char mark, std::size_t& at) const {
  while (at < text_.size() && contains(" \t\r\n", text_[at])) ++at;
  if (at == text_.size() || text_[at] != mark) return false;
  ++at;
  return true;
}

// Moves `node` and `at` past the value.
bool Json::check_value(Node& node, std::size_t& at) {
  const bool quoted = take_mark('"', at);
  if (node >= count_ || static_cast<std::size_t>(tokens_[node].start) != at) return false;
  const Token& token = tokens_[node];
  if (token.type == JSMN_STRING || token.type == JSMN_PRIMITIVE) {
    const Str text = text_of(node++);
    if (quoted ? contains(text, '\n') : !is_literal(text)) return false;
    at += text.size() + (quoted ? 1 : 0);
    return true;
  }
  const bool object = token.type == JSMN_OBJECT;
  ++node;
  if (take_mark(object ? '}' : ']', ++at)) return true;
  do {
    const bool has_key = node < count_ && tokens_[node].type == JSMN_STRING;
    if (object && !(has_key && check_value(node, at) && take_mark(':', at))) return false;
    if (!check_value(node, at)) return false;
  } while (take_mark(',', at));
  return take_mark(object ? '}' : ']', at);
}

void Json::fail_at(std::size_t offset, const char* pattern, Args args) {
  if (failed()) return;
  const Str before = first(text_, offset);
  error_.format("line {}, column {}: ", {std::ranges::count(before, '\n') + 1, offset - before.rfind('\n')});
  error_.format(pattern, args);
}

void Json::fail(Node at, const char* pattern, Args args) {
  if (!failed()) {
    fail_at(static_cast<std::size_t>(tokens_[at].start - (tokens_[at].type == JSMN_STRING ? 1 : 0)), pattern, args);
  }
}

Str Json::text_of(Node node) const {
  return skip(first(text_, static_cast<std::size_t>(tokens_[node].end)), static_cast<std::size_t>(tokens_[node].start));
}

Json::Node Json::past(Node node) const {
  const int end = tokens_[node].end;
  for (++node; node < count_ && tokens_[node].start < end;) ++node;
  return node;
}

bool Json::is(Node node, int type, const char* what) {
  if (failed() || node == none) return false;
  if (static_cast<int>(tokens_[node].type) != type) fail(node, "expected {}", {what});
  return !failed();
}

void Json::read_object(Node object, Str keys, std::span<Node> values) {
  std::ranges::fill(values, none);
  if (!is(object, JSMN_OBJECT, "an object")) return;
  for (Node key = object + 1, end = past(object); key < end; key = past(key + 1)) {
    String name;
    const int index = index_in(keys, read_string(key, name));
    if (index < 0 && !is_comment(name.view())) {
      tokens_[key + 1].type == JSMN_STRING ? warnings_.format("ignoring the unknown key {j}\n", {name.view()})
                                           : fail(key, "the key \"{}\" cannot be honoured", {name.view()});
    }
    if (index < 0) continue;
    Node& value = values[static_cast<std::size_t>(index)];
    if (value != none) fail(key, "the key \"{}\" is there twice", {name.view()});
    if (tokens_[key + 1].type != JSMN_PRIMITIVE || text_of(key + 1) != "null") value = key + 1;
  }
}

Json::Node Json::first_in(Node array) {
  return is(array, JSMN_ARRAY, "a list") && tokens_[array].size > 0 ? array + 1 : none;
}

Json::Node Json::next(Node element) const {
  const Node following = past(element);
  return !failed() && following < count_ && tokens_[following].parent == tokens_[element].parent ? following : none;
}

// All that a profile gives meaning to is ASCII, so any other escape may stand for a question mark.
Str Json::read_string(Node node, String& out) {
  out.cut_to(0);
  for (Str rest = is(node, JSMN_STRING, "a string") ? text_of(node) : ""; !rest.empty(); rest = skip(rest, 1)) {
    if (!take_prefix(rest, "\\")) {
      out.add(rest.front());
    } else if (rest.size() >= 5 && rest.front() == 'u') {
      const std::uint64_t code = parse_hex(first(skip(rest, 1), 4)).value_or(0);
      out.add(code >= ' ' && code < 0x7f ? static_cast<char>(code) : '?');
      rest.remove_prefix(4);
    } else {
      out.add(rest.starts_with('/') ? '/' : '?');
    }
  }
  return out.view();
}

std::uint64_t Json::read_number(Node node, std::uint64_t most) {
  if (!is(node, JSMN_PRIMITIVE, "a number")) return 0;
  const auto number = parse_unsigned(text_of(node), most);
  if (!number) fail(node, "{} is out of range, or no whole number", {first(text_of(node), 32)});
  return number.value_or(0);
}

}  // namespace podinit
