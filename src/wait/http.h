// The little of HTTP that a probe needs: one request, the status of the reply, and where a redirect leads.
#pragma once

#include <optional>

#include "config/target.h"
#include "wait/probe_result.h"

namespace podinit {

// A header that the user gave replaces podinit's own of that name.
void write_http_request(const Target& target, Text& out);

// Reads a reply a line at a time. Interim (1xx) replies are passed over.
class HttpReply {
 public:
  // `line` is as much of the current line as has come; `whole` once that is all. Nothing while it is too soon to tell.
  // With `redirected`, the line is the Location header or, where there is none, the blank one after the headers.
  std::optional<ProbeResult> judge(Str line, bool whole, const HttpOptions& options);
  // For a reply that ends with no verdict.
  [[nodiscard]] std::optional<ProbeResult> judge_end() const;

 private:
  int status_ = 0;  // while its headers are being read
};

// Adds the URL that a redirect from `from` leads to, without credentials. `location` is the header's value.
void add_redirect_url(Text& out, const Target& from, Str location);

// Why a redirect is not followed, where it may well lead to this server. The target is then down.
extern const char* const unreadable_url;

// Null if `target` has become that URL's, and points into it. Otherwise, why the redirect is not followed.
// `verifies` says that the first target had its certificate checked.
const char* follow_redirect(const Text& url, bool verifies, Target& target);

}  // namespace podinit
