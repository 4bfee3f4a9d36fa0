#include "os/accounts.h"

#include <grp.h>
#include <pwd.h>

#include <algorithm>
#include <cstdio>

#include "base/vector.h"
#include "os/sys.h"

namespace podinit {
namespace {

constexpr Id largest_id = 0x7fffffff;  // as in Docker

// Not getpwnam, which would ask a name service over a socket. A missing file is an empty one.
class Database {
 public:
  Database(const char* path, Text& error) : path_(path), error_(error) {
    const Result<> opened = sys::call("fopen", [&] { return (file_ = std::fopen(path, "re")) != nullptr ? 0 : -1; });
    if (!opened && opened.code() != ENOENT && error.empty()) error.format("cannot read {}: {e}", {path, opened.code()});
  }
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database() {
    if (file_ == nullptr) return;
    if (std::ferror(file_) != 0 && error_.empty()) error_.format("cannot read {}", {path_});
    static_cast<void>(std::fclose(file_));
  }

  const passwd* next_user() { return file_ != nullptr ? ::fgetpwent(file_) : nullptr; }
  const group* next_group() { return file_ != nullptr ? ::fgetgrent(file_) : nullptr; }

 private:
  const char* path_;
  Text& error_;
  std::FILE* file_ = nullptr;
};

std::optional<Id> parse_id(Str text, Text& error) {
  if (const auto id = parse_unsigned(text, largest_id)) return static_cast<Id>(*id);
  const Str digits = skip(text, text.starts_with('-') ? 1 : 0);
  if (!digits.empty() && std::ranges::all_of(digits, is_digit) && error.empty()) {
    error.format("the id {} is out of range; expected 0 to {}", {text, largest_id});
  }
  return std::nullopt;
}

bool is_member(const group& entry, Str user) {
  for (char* const* member = entry.gr_mem; !user.empty() && *member != nullptr; ++member) {
    if (trim(*member) == user) return true;
  }
  return false;
}

}  // namespace

Account resolve_account(Str user_and_group, std::span<Id> groups, Text& home, Text& error) {
  const Str user = trim(take_until(user_and_group, ':'));
  const Str named_group = trim(user_and_group);
  std::optional<Id> uid = parse_id(user, error);
  std::optional<Id> gid = parse_id(named_group, error);
  FixedText<256> name;
  Id own_group = 0;
  Database users("/etc/passwd", error);
  while (const passwd* entry = name.empty() && !user.empty() ? users.next_user() : nullptr) {
    if (uid ? entry->pw_uid != *uid : user != entry->pw_name) continue;
    name.add(entry->pw_name);
    home.add(entry->pw_dir);
    uid = entry->pw_uid;
    own_group = entry->pw_gid;
  }
  if (home.view().ends_with('=')) home.add('/');
  if (!uid && error.empty()) error.format("no user '{}' in /etc/passwd; give a name from there, or a number", {user});

  // A named group stands alone. Otherwise the user's own comes with all that list the user.
  Vector<Id> members(groups);
  if (named_group.empty()) gid = own_group;
  Database known_groups("/etc/group", error);
  while (const group* entry = known_groups.next_group()) {
    if (!gid && named_group == entry->gr_name) gid = entry->gr_gid;
    if (named_group.empty() && entry->gr_gid != own_group && is_member(*entry, name.view()))
      members.push(entry->gr_gid);
  }
  if (!gid && error.empty())
    error.format("no group '{}' in /etc/group; give a name from there, or a number", {named_group});
  if ((uid > largest_id || gid > largest_id) && error.empty()) error.format("an id of '{}' is out of range", {user});
  members.push(gid.value_or(0));
  return {uid.value_or(0), gid.value_or(0), groups.first(members.size()), !name.empty() || !named_group.empty()};
}

}  // namespace podinit
