# Sums up meson's logs: what was skipped, what failed and with what words, and last the totals.
# The input is an array of {suite, status, tests}, with meson's exit status and the entries of its JSON log.

def failure($name): {outcome: "failed", $name};

# The start of what doctest said of one case.
def complaint($name):
  [.stderr // "" | split("TEST CASE:  \($name)\n")[1] // empty | split("\n=====")[0] | split("\n")[] | select(. != "")][:12];

# A test that speaks TAP stands for its cases. One that ended badly has failed, whatever they say.
def outcomes:
  . as $test
  | if .command | any(. == "--tap") then
      [.stdout // "" | split("\n")[]
       | capture("^(?<bad>not )?ok [0-9]+ - (?<name>[^#]*?)( # SKIP (?<why>.*))?$")
       | .outcome = (if .bad then "failed" elif .why then "skipped" else "passed" end)
       | select(.bad) |= (.name as $name | .words = ($test | complaint($name)) | .name = "\($test.name): \($name)")]
      | if any(.outcome == "failed") or (length > 0 and ($test.result | IN("OK", "SKIP"))) then .[]
        else .[], failure("\($test.name) (\($test.result))") end
    elif .result == "OK" then {outcome: "passed"}
    else failure("\(.name) (\(.result))") end;

def outcomes_of_suite:
  . as $run
  | [.tests[] | outcomes]
  | .[],
    if all(.outcome == "skipped") then failure("the suite \($run.suite) ran nothing")
    elif $run.status != 0 and all(.outcome != "failed") then failure("meson test ended with \($run.status) on \($run.suite)")
    else empty end;

map(outcomes_of_suite) as $all
| def those($outcome): $all | map(select(.outcome == $outcome));
  # meson has shown only the last hundred lines.
  (.[].tests[] | select(.result | IN("OK", "SKIP") | not) | {name, text: (.stderr // .stdout // "")}
   | select(.text | split("\n") | length > 100) | "== all that \(.name) said\n\(.text)"),
  (those("skipped") | group_by(.why)[] | "SKIPPED \(length): \(.[0].why)"),
  (those("failed")[] | "FAILED: \(.name)", "    \(.words[]?)"),
  "\(those("passed") | length) passed, \(those("failed") | length) failed, \(those("skipped") | length) skipped"
