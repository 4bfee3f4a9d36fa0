#include "wait/dns/resolver_settings.h"

#include <algorithm>
#include <utility>

namespace podinit {
namespace {

// What follows the digits is passed over, as in glibc.
std::optional<int> option_number(Str word, Str option, int least, int most) {
  if (!take_prefix(word, option) || word.empty() || !is_digit(word.front())) return std::nullopt;
  const auto number = parse_unsigned(first(word, word.find_first_not_of("0123456789")), static_cast<unsigned>(most));
  return number ? std::max(static_cast<int>(*number), least) : most;
}

void apply_resolver_options(Str words, ResolverSettings& settings) {
  while (!words.empty()) {
    const Str word = take_word(words);
    if (const auto dots = option_number(word, "ndots:", 0, 15)) settings.ndots = *dots;
    if (const auto count = option_number(word, "attempts:", 1, 10)) settings.attempts = *count;
    if (const auto seconds = option_number(word, "timeout:", 1, 60)) settings.timeout = *seconds * second;
    if (word.starts_with("use-vc")) settings.use_tcp = true;
    if (word.starts_with("no-aaaa")) settings.no_aaaa = true;
  }
}

}  // namespace

ResolverSettings read_resolver_settings(const ResolverSources& sources) {
  ResolverSettings settings;
  settings.search = sources.host_name;
  take_until(settings.search, '.');
  std::size_t servers = 0;
  for (Str lines = sources.resolv_conf; !lines.empty();) {
    Str line = take_until(lines, '\n');
    if (line.empty() || is_blank(line.front())) continue;
    const Str keyword = take_word(line);
    if (line.empty()) continue;
    if (keyword == "nameserver" && servers < settings.servers.size()) settings.servers[servers++] = take_word(line);
    if (keyword == "search" || keyword == "domain") settings.search = line;
    if (keyword == "options") apply_resolver_options(line, settings);
  }
  apply_resolver_options(sources.res_options, settings);
  settings.search = sources.localdomain.value_or(settings.search);
  return settings;
}

Candidates::Candidates(Str name, const ResolverSettings& settings)
    : name_(name),
      domains_(settings.search),
      bare_comes_first_(std::count(name.begin(), name.end(), '.') >= settings.ndots) {
  if (name_.ends_with('.')) {
    name_.remove_suffix(1);
    domains_ = "";
  }
  if (name_.empty() || name_.ends_with('.') || name_.size() > longest) {
    bare_is_due_ = false;
    domains_ = "";
  }
}

Str Candidates::next() {
  current_.cut_to(0);
  while (!domains_.empty() && !(bare_is_due_ && bare_comes_first_)) {
    Str domain = take_word(domains_);
    while (domain.starts_with('.')) domain.remove_prefix(1);
    while (domain.ends_with('.')) domain.remove_suffix(1);
    if (domain.empty() || name_.size() + 1 + domain.size() > longest) continue;
    current_.format("{}.{}", {name_, domain});
    return current_.view();
  }
  if (std::exchange(bare_is_due_, false)) current_.add(name_);
  return current_.view();
}

void Candidates::give_up_search() {
  if (current_.size() > name_.size()) domains_ = "";
}

}  // namespace podinit
