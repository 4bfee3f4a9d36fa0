#include "wait/dialogue.h"

#include "wait/databases.h"
#include "wait/mysql.h"

namespace podinit {

void write_request(const Target& target, Text& out) {
  if (target.kind == Target::Kind::http) write_http_request(target, out);
  if (target.kind == Target::Kind::postgres) write_postgres_request(target, out);
  if (target.kind == Target::Kind::redis) write_redis_request(target, out);
  if (target.kind == Target::Kind::mysql) write_mysql_request(out);
}

std::optional<ProbeResult> ServerReply::take(const Target& target, Str bytes) {
  if (!has_begun_ && bytes.empty()) return ProbeResult::with(ProbeResult::Kind::closed, 0);
  has_begun_ = true;
  if (target.kind == Target::Kind::http) return take_http(bytes, *target.http);
  text_.add(bytes);
  const bool all = bytes.empty() || text_.overflowed();
  if (target.kind == Target::Kind::mysql) {
    answered_ = answers_.size();
    answers_.cut_to(0);
    return judge_mysql_reply(text_.view(), all, answers_);
  }
  return target.kind == Target::Kind::postgres ? judge_postgres_reply(text_.view(), all)
                                               : judge_redis_reply(target, text_.view(), all);
}

std::optional<ProbeResult> ServerReply::take_http(Str bytes, const HttpOptions& options) {
  if (bytes.empty()) {
    text_.cut_to(0);
    return http_.judge_end().value_or(ProbeResult::saying(ProbeResult::Kind::other_protocol, "HTTP"));
  }
  while (!bytes.empty()) {
    const bool whole = contains(bytes, '\n');
    text_.add(take_until(bytes, '\n'));
    if (auto verdict = http_.judge(text_.view(), whole, options)) return verdict;
    if (whole) text_.cut_to(0);
  }
  return std::nullopt;
}

Str ServerReply::location() const {
  Str line = text_.view();
  take_until(line, ':');
  return trim(line);
}

}  // namespace podinit
