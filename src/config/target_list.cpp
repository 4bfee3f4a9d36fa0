#include "config/target_list.h"

#include <algorithm>

#include "config/target.h"
#include "config/values.h"

namespace podinit {
namespace {

// The length of a URL with all the pieces that could be its own: up to a blank, another URL, a variable that was not
// expanded, or the end.
std::size_t reach_of(Str list) {
  Str rest = list;
  take_until(rest, ',');
  for (Str piece = rest; !rest.empty() && !is_blank(rest.front()); piece = rest) {
    piece = take_until(piece, ',');
    const bool is_url = piece.find("://") != Str::npos && !piece.starts_with('/');
    if (is_url || piece.starts_with("$(") || take_prefix_any_case(piece, "exec:")) break;
    take_until(rest, ',');
  }
  return list.size() - rest.size();
}

// A piece that is a target by itself stays one, so that both have to be up. The exception is a further host with the
// same port in a URL such as kafka://a:9092,b:9092.
bool continues(Str url, const Scheme& scheme, Str piece, bool adjoins) {
  Str hosts = skip(url, url.find("://") + 3);
  const bool in_query = hosts.find_first_of("?;") != Str::npos;
  hosts = skip(hosts, hosts.rfind('@') + 1);
  const bool in_hosts = scheme.takes_host_list() && !contains(hosts, '/') && !in_query && !piece.ends_with(':');
  Target own;
  if (parse_target(trim(piece), own) != nullptr) return contains(piece, '@') || in_hosts || (adjoins && in_query);
  return adjoins && in_hosts && scheme.kind != Target::Kind::postgres && own.kind == Target::Kind::tcp &&
         hosts.ends_with(FixedText<8>(":{},", {own.port()}).view());
}

}  // namespace

TargetList::Item TargetList::take() {
  const std::size_t before = rest_.size();
  Str after_scheme = rest_ = trim(rest_);
  const Scheme scheme = find_scheme(take_scheme(after_scheme).value_or("")).value_or(Scheme{});
  if (scheme.port == 0) {
    const Item item{take_item(rest_), doubtful_ > 0};
    doubtful_ -= std::min(doubtful_, before - rest_.size());
    return item;
  }
  const Str reach = first(rest_, reach_of(rest_));
  Str pieces = reach;
  Str url = take_until(pieces, ',');
  for (bool adjoins = true; !pieces.empty() && url.size() <= longest_target;) {
    const Str so_far = first(reach, reach.size() - pieces.size());
    const Str piece = take_until(pieces, ',');
    adjoins = continues(so_far, scheme, piece, adjoins);
    if (adjoins) url = first(reach, so_far.size() + piece.size());
  }
  const Str left = skip(reach, url.size() + 1);
  doubtful_ = contains(left, '@') || url.find_first_of("?;") != Str::npos ? left.size() : 0;
  rest_ = skip(rest_, url.size() + 1);
  return {trim(url), contains(left, '@')};
}

}  // namespace podinit
