#include "config/values.h"

#include <cerrno>

#include "confine/errno_names.h"
#include "unit/unit.h"

TEST_CASE("durations are read as people type them") {
  const std::pair<Str, Micros> cases[] = {// NOLINT(*-avoid-c-arrays)
                                          {"30", 30 * second},
                                          {"1.5s", 1500 * millisecond},
                                          {"500ms", 500 * millisecond},
                                          {"2m", 2 * minute},
                                          {"1h30m", 90 * minute},
                                          {" NEVER\r", never},
                                          {".5", 500 * millisecond},
                                          {"0", 0},
                                          {"1 H", hour},
                                          {"0.5ms", 500}};
  for (const auto& [text, value] : cases) CHECK(parse_duration(text) == value);
  for (const Str bad : {"", "s", "-1", "1..2", "1m30", "1x", ".", "1e3", "99999999999999999999", "9999999h"}) {
    CHECK_MESSAGE(!parse_duration(bad), bad);
  }
}

TEST_CASE("durations are written in a form that reads back") {
  CHECK(formatted("{t} {t} {t} {t} {t} {t}", {0, 25 * millisecond, 1500 * millisecond, 90 * second, hour, never}) ==
        "0s 25ms 1.5s 1m30s 1h never");
}

TEST_CASE("signals go by name or number, and real-time ones count from 34") {
  for (const Str text : {"TERM", "sigterm", "15", " SIGTERM\r"}) CHECK(parse_signal(text) == SIGTERM);
  CHECK(parse_signal("RTMIN+3") == 37);
  CHECK(parse_signal("SIGRTMAX-1") == 63);
  for (const Str bad : {"", "0", "65", "SIG", "RTMIN-1", "RTMIN+31", "TERMINATE"}) {
    CHECK_MESSAGE(!parse_signal(bad), bad);
  }
  CHECK(formatted("{s} {s} {s}", {SIGSYS, 32, 37}) == "SIGSYS signal 32 SIGRTMIN+3");
}

TEST_CASE("switches, errno names and hold words take any letter case") {
  CHECK(parse_switch("Yes") == true);
  CHECK(parse_switch("OFF") == false);
  CHECK(!parse_switch("2"));
  CHECK(parse_errno("enosys") == ENOSYS);
  CHECK(parse_errno("EWOULDBLOCK") == EAGAIN);
  CHECK(parse_errno("ENOTSUP") == ENOTSUP);
  CHECK(parse_errno("EHWPOISON") == EHWPOISON);
  CHECK(!parse_errno("E"));
  CHECK(!parse_errno("4096"));
  Str unknown;
  CHECK(parse_hold_words("\xef\xbb\xbf\"Failure\",\r\n exit\r\n", unknown) == (hold_failure | hold_exit));
  CHECK(unknown.empty());
  CHECK(parse_hold_words("before always", unknown) == hold_before);
  CHECK(unknown == "always");
}

TEST_CASE("users' text stays text, in a log line and in JSON") {
  const Str hostile = "a\n\x1b[2J\"\\\xc2\x9b\xff\xc3\xa9";
  CHECK(formatted("{v}", {hostile}) == "a\\n\\x1b[2J\"\\\\x9b\\xff\xc3\xa9");
  CHECK(formatted("{j}", {hostile}) == "\"a\\n\\u001b[2J\\\"\\\\\\u009b\\ufffd\xc3\xa9\"");
  CHECK(formatted("{}", {"{} {s}"}) == "{} {s}");
  for (const Str bad : {"\xc0\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x82"}) CHECK(character_length(bad) == 0);
}

TEST_CASE("text that does not fit is cut off, and says so") {
  const FixedText<4> text("{}", {-12345});
  CHECK(text.view() == "-12");
  CHECK(text.overflowed());
}
