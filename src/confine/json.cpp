#include "confine/json.h"

#include <json-c/json.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace podinit {
namespace {

bool is_comment(Str key) {
  while (!key.empty() && contains("_$", key.front())) key.remove_prefix(1);
  return key.starts_with('#') || first(key, 2) == "//" || first(key, 2) == "\\/" ||
         take_prefix_any_case(key, "comment") || is_one_of("description schema", key);
}

// Takes the next word off a text that json-c has accepted: a string, a literal or a bracket.
Str take_word_of_json(Str& text) {
  text = skip(text, text.find_first_not_of(" \t\r\n,:"));
  std::size_t length = std::max<std::size_t>(text.find_first_of(" \t\r\n,:[]{}"), 1);
  if (text.starts_with('"')) {
    for (length = 1; length < text.size() && text[length] != '"'; ++length) length += text[length] == '\\' ? 1U : 0U;
    ++length;
  }
  const Str word = first(text, length);
  text = skip(text, length);
  return word;
}

int change_of_depth(Str word) { return is_one_of("[ {", word) ? 1 : -static_cast<int>(is_one_of("] }", word)); }
bool follows_key(Str rest) { return skip(rest, rest.find_first_not_of(" \t\r\n")).starts_with(':'); }

// The same, but it passes over comments and their values.
Str take_token(Str& text) {
  for (;;) {
    const Str word = take_word_of_json(text);
    if (!follows_key(text) || !is_comment(skip(first(word, word.size() - 1), 1))) return word;
    for (int depth = change_of_depth(take_word_of_json(text)); depth > 0 && !text.empty();) {
      depth += change_of_depth(take_word_of_json(text));
    }
  }
}

// json-c keeps no positions. But the keys and values of its tree are in the order in which this finds them in the text.
Str take_place(Str& text) {
  for (;;) {
    if (const Str token = take_token(text); change_of_depth(token) >= 0) return token;
  }
}

// Calls `visit` with each key and each value, in that order and without the comments, until it returns false.
template <class Visit>
bool walk(json_object* value, Visit visit) {
  if (!visit(value)) return false;
  if (json_object_is_type(value, json_type_array) != 0) {
    for (std::size_t index = 0; index < json_object_array_length(value); ++index) {
      if (!walk(json_object_array_get_idx(value, index), visit)) return false;
    }
  }
  const lh_table* members = json_object_get_object(value);
  for (const lh_entry* member = members != nullptr ? members->head : nullptr; member != nullptr;
       member = member->next) {
    if (is_comment(static_cast<const char*>(member->k))) continue;
    if (!visit(member->k) || !walk(static_cast<json_object*>(lh_entry_v(member)), visit)) return false;
  }
  return true;
}

}  // namespace

Json::Json(Str text, Text& error, Text& warnings) : text_(text), error_(error), warnings_(warnings) {
  take_prefix(text_, byte_order_mark);
  if (text.size() > longest) {
    error_.add("it is larger than 1 MiB");
  } else if (has_utf16_mark(text) || contains(first(text, 2), '\0')) {
    error_.add("it is UTF-16; save it as UTF-8");
  } else {
    parse();
  }
}

Json::~Json() { json_object_put(root_); }

void Json::parse() {
  // json-c 0.18 takes any byte above 127 for a control character. Only a comment has a use for them.
  char* const ascii = static_cast<char*>(std::calloc(text_.size() + 1, 1));
  json_tokener* tokener =
      ascii != nullptr ? json_tokener_new_ex(deepest + 1) : nullptr;  // it counts the innermost value too
  if (tokener == nullptr) {
    std::free(ascii);
    return error_.add("out of memory");
  }
  std::ranges::replace_copy_if(
      text_, ascii, [](unsigned char c) { return c > 127; }, '?');
  json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
  root_ = json_tokener_parse_ex(tokener, ascii, static_cast<int>(text_.size()) + 1);
  const json_tokener_error outcome = json_tokener_get_error(tokener);
  const std::size_t end = std::min(json_tokener_get_parse_end(tokener), text_.size());
  json_tokener_free(tokener);
  std::free(ascii);
  if (outcome == json_tokener_error_depth) return fail_at_offset(end - 1, "it is nested more than {} deep", {deepest});
  if (outcome != json_tokener_success && end == text_.size()) return fail_at_offset(end, "the JSON ends too early");
  if (outcome == json_tokener_error_parse_number || outcome == json_tokener_error_parse_null ||
      outcome == json_tokener_error_parse_boolean) {
    const std::size_t start = first(text_, end).find_last_of(" \t\r\n,:[") + 1;
    Str rest = skip(text_, start);
    return fail_at_offset(start, "{j} is not a valid value, or is out of range", {first(take_word_of_json(rest), 32)});
  }
  if (outcome != json_tokener_success || end != text_.size()) {
    return fail_at_offset(end, "this is not valid JSON: {}; look for a missing or extra comma or quote",
                          {outcome != json_tokener_success ? json_tokener_error_desc(outcome) : "a NUL byte"});
  }
  refuse_lax_words();
  if (!failed()) refuse_repeated_keys();
}

// Even when it is strict, json-c takes single quotes around a key. Version 0.16 makes any larger number 2^64 - 1.
void Json::refuse_lax_words() {
  for (Str rest = text_; !rest.empty() && !failed();) {
    const Str word = take_word_of_json(rest);
    if (word.empty()) return;
    const auto offset = static_cast<std::size_t>(word.data() - text_.data());
    if (word.starts_with('\'')) fail_at_offset(offset, "a key needs double quotes");
    if (word.find_first_not_of("0123456789") == Str::npos && !parse_unsigned(word, ~std::uint64_t{0})) {
      fail_at_offset(offset, "{} is out of range", {first(word, 32)});
    }
  }
}

// json-c lets the last one win, and a list of rules would be lost. The text then has more words than the tree.
void Json::refuse_repeated_keys() {
  Str rest = text_;
  walk(root_, [&](const void* /*place*/) { return !take_place(rest).empty(); });
  if (take_place(rest).empty()) return;
  // By depth, the keys of the object that is open, as they are spelt.
  std::array<Node, deepest + 2> keys{};
  std::size_t depth = 0;
  for (rest = text_; !rest.empty() && !failed();) {
    const Str token = take_token(rest);
    if (change_of_depth(token) < 0) --depth;
    if (change_of_depth(token) > 0) json_object_put(std::exchange(keys[++depth], json_object_new_object()));
    if (!follows_key(rest)) continue;
    const FixedText<256> key("{}", {token});
    if (json_object_object_get_ex(keys[depth], key.c_str(), nullptr) != 0) {
      fail_at_offset(static_cast<std::size_t>(token.data() - text_.data()), "the key {} is there twice", {key.view()});
    }
    json_object_object_add(keys[depth], key.c_str(), nullptr);
  }
  for (Node object : keys) json_object_put(object);
  fail_at_offset(0, "a key is there twice, in two spellings");
}

void Json::fail_at_offset(std::size_t offset, const char* pattern, Args args) {
  if (failed()) return;
  const Str before = first(text_, offset);
  error_.format("line {}, column {}: ", {std::ranges::count(before, '\n') + 1, offset - before.rfind('\n')});
  error_.format(pattern, args);
}

void Json::fail(const void* place, const char* pattern, Args args) {
  if (failed()) return;
  Str rest = text_;
  Str token;
  walk(root_, [&](const void* one) { return token = take_place(rest), one != place; });
  fail_at_offset(static_cast<std::size_t>(token.data() - text_.data()), pattern, args);
}

bool Json::is(Node node, int type, const char* what) {
  if (failed() || node == none) return false;
  if (static_cast<int>(json_object_get_type(node)) != type) fail(node, "expected {}", {what});
  return !failed();
}

void Json::read_object(Node object, Str keys, std::span<Node> values) {
  std::ranges::fill(values, none);
  if (!is(object, json_type_object, "an object")) return;
  for (const lh_entry* member = json_object_get_object(object)->head; member != nullptr; member = member->next) {
    const String name("{}", {static_cast<const char*>(member->k)});
    Node value = static_cast<Node>(lh_entry_v(member));
    const int index = index_in(keys, name.view());
    if (index < 0 && !is_comment(name.view())) {
      json_object_is_type(value, json_type_string) != 0
          ? warnings_.format("ignoring the unknown key {j}\n", {name.view()})
          : fail(member->k, "the key \"{}\" cannot be honoured", {name.view()});
    }
    if (index < 0) continue;
    // Keys are known in any letter case, as under runc.
    if (std::exchange(values[static_cast<std::size_t>(index)], value) != none) {
      fail(member->k, "the key \"{}\" is there twice", {name.view()});
    }
  }
}

std::span<const Json::Node> Json::read_list(Node array) {
  if (!is(array, json_type_array, "a list")) return {};
  const std::span<const Node> items(reinterpret_cast<Node*>(json_object_get_array(array)->array),
                                    json_object_array_length(array));
  if (std::ranges::count(items, none) != 0) fail(array, "this list holds a null");
  return failed() ? std::span<const Node>() : items;
}

// A NUL would cut a name short.
Str Json::read_string(Node node, String& out) {
  out.cut_to(0);
  if (!is(node, json_type_string, "a string")) return out.view();
  for (const char c : Str(json_object_get_string(node), static_cast<std::size_t>(json_object_get_string_len(node)))) {
    out.add(c != '\0' ? c : '?');
  }
  return out.view();
}

std::uint64_t Json::read_number(Node node, std::uint64_t most) {
  const bool is_fraction = json_object_is_type(node, json_type_double) != 0;
  if (!is_fraction && !is(node, json_type_int, "a number")) return 0;
  if (is_fraction || json_object_get_int64(node) < 0 || json_object_get_uint64(node) > most) {
    fail(node, "{} is out of range, or not a whole number", {first(json_object_get_string(node), 32)});
  }
  return failed() ? 0 : json_object_get_uint64(node);
}

}  // namespace podinit
