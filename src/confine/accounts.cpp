#include "confine/accounts.h"

#include <algorithm>
#include <array>

#include "base/vector.h"

namespace podinit {
namespace {

constexpr Id largest_id = 0x7fffffff;  // as in Docker

enum Field : std::size_t { name_field = 0, id_field = 2, group_field = 3, members_field = 3, home_field = 5 };
using Entry = std::array<Str, home_field + 1>;

Entry take_entry(Str& file) {
  Str line = trim(take_until(file, '\n'));
  Entry entry;
  take_prefix(line, byte_order_mark);
  // + and - begin the lines that bring in NIS accounts, which `docker run --user` does not follow either.
  if (line.empty() || contains("#+-", line.front())) return {};
  for (Str& field : entry) field = trim(take_until(line, ':'));
  return entry;
}

bool is_number(Str text) {
  take_prefix(text, "-");
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

// A number matches by id, and anything else by name. An entry with no name if there is none.
Entry find_entry(Str file, Str wanted) {
  const auto number = parse_unsigned(wanted, largest_id);
  while (!file.empty()) {
    const Entry entry = take_entry(file);
    if (number ? parse_unsigned(entry[id_field], largest_id) == number : entry[name_field] == wanted) return entry;
  }
  return {};
}

Id read_id(Str text, Text& error) {
  const auto id = parse_unsigned(text, largest_id);
  if (!id && error.empty()) {
    error.format("--user: the id '{}' is out of range; expected 0 to {}", {first(text, 32), largest_id});
  }
  return static_cast<Id>(id.value_or(largest_id));
}

Id id_of(Str wanted, const Entry& entry, const char* kind, const char* file, Text& error) {
  if (!is_number(wanted) && entry[name_field].empty() && error.empty()) {
    error.format("--user: no {} '{}' in {}; give a name from there, or a number", {kind, first(wanted, 64), file});
  }
  return read_id(is_number(wanted) ? wanted : entry[id_field], error);
}

bool lists(Str members, Str user) {
  while (!members.empty()) {
    if (trim(take_until(members, ',')) == user) return true;
  }
  return false;
}

}  // namespace

Account resolve_account(Str user_and_group, AccountFiles files, std::span<Id> groups, Str& home, Text& error) {
  const Str user = trim(take_until(user_and_group, ':'));
  const Str group = trim(user_and_group);
  const Entry entry = find_entry(files.passwd, user);
  const bool known = !entry[name_field].empty();
  Account account{.uid = id_of(user, entry, "user", "/etc/passwd", error), .names_groups = known || !group.empty()};
  home = entry[home_field].empty() ? "/" : entry[home_field];

  // A named group stands alone. Otherwise the user's own comes with all that list the user.
  if (!group.empty()) account.gid = id_of(group, find_entry(files.group, group), "group", "/etc/group", error);
  if (group.empty() && known) account.gid = read_id(entry[group_field], error);
  Vector<Id> members(groups);
  members.push(account.gid);
  while (group.empty() && known && !files.group.empty()) {
    const Entry other = take_entry(files.group);
    const Id id = lists(other[members_field], entry[name_field]) ? read_id(other[id_field], error) : account.gid;
    if (id != account.gid && !members.push(id) && error.empty()) {
      error.format("--user: more than the kernel's {} groups in /etc/group", {groups.size()});
    }
  }
  account.groups = sort_groups(groups.first(members.size()));
  if (known && !error.empty()) error.format(" (for the user '{}')", {first(entry[name_field], 64)});
  return account;
}

}  // namespace podinit
