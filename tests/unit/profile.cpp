#include "unit/recording_compiler.h"
#include "unit/unit.h"

namespace {

std::string rule(const std::string& keys) {
  const auto outcome = RecordingCompiler::compile(
      R"({"defaultAction":"SCMP_ACT_LOG","syscalls":[{"action":"SCMP_ACT_ERRNO",)" + keys + "}]}");
  return outcome.error.empty() ? outcome.calls.substr(std::string("default 7ffc0000 flags 0").size()) : outcome.error;
}

std::string fault(const std::string& text) { return RecordingCompiler::compile(text).error; }

}  // namespace

TEST_CASE("a profile as people save it reads like a clean one") {
  const auto outcome = RecordingCompiler::compile(
      "\xef\xbb\xbf{\r\n\"syscalls\": null, \"_comment\": [1.5e3, {}], \"archMap\": [{\"architecture\": "
      "\"SCMP_ARCH_X86_64\", \"subArchitectures\": "
      "[\"SCMP_ARCH_X32\"]}, {\"architecture\": \"SCMP_ARCH_AARCH64\", \"subArchitectures\": [\"SCMP_ARCH_ARM\"]}],\r\n"
      "\"defaultErrnoRet\": 38, \"flags\": [\"SECCOMP_FILTER_FLAG_LOG\"], \"defaultAction\": "
      "\"SCMP_ACT_ERR\\u004eO\"}\r\n");
  CHECK(outcome.error == "");
  CHECK(outcome.calls == "default 50026 flags 2; X32");
}

TEST_CASE("a rule's errno is EPERM, its number or its name") {
  CHECK(rule(R"("name":"a")") == "; a 50001");
  CHECK(rule(R"("names":["a","b"],"errnoRet":2)") == "; a 50002; b 50002");
  CHECK(rule(R"("name":"a","errnoRet":2,"errno":"EIO")") == "; a 50005");
}

TEST_CASE("two tests of one argument are alternatives, and values have 64 bits") {
  const std::string start = R"("name":"a","args":[{"index":0,"op":"SCMP_CMP_EQ","value":18446744073709551615},)";
  CHECK(rule(start + R"({"index":1,"op":"SCMP_CMP_MASKED_EQ","value":3,"valueTwo":1}])") ==
        "; a 50001 [0 4 ffffffffffffffff 0] [1 7 3 1]");
  CHECK(rule(start + R"({"op":"SCMP_CMP_NE"}])") == "; a 50001 [0 4 ffffffffffffffff 0]; a 50001 [0 1 0 0]");
}

TEST_CASE("includes needs all its conditions, and excludes any") {
  for (const std::string applies :
       {R"("includes":{"caps":["CAP_CHOWN"],"arches":["arm64","amd64"],"minKernel":"5.10"})",
        R"("includes":{},"excludes":{})", R"("excludes":{"caps":["CAP_BPF"],"arches":["s390x"],"minKernel":"5.11"})"}) {
    CHECK(rule(R"("name":"a",)" + applies) == "; a 50001");
  }
  for (const std::string skipped :
       {R"("includes":{"caps":["CAP_CHOWN","CAP_BPF"]})", R"("includes":{"arches":["x86"]})",
        R"("includes":{"minKernel":"6.1"})", R"("excludes":{"caps":["CAP_BPF","CAP_CHOWN"]})"}) {
    CHECK(rule(R"("name":"a",)" + skipped) == "");
  }
}

TEST_CASE("a fault comes with its line and column") {
  CHECK(fault("{\n \"defaultAction\": \"SCMP_ACT_LOG\"\n \"flags\": []}")
            .starts_with("line 3, column 2: this is not valid JSON"));
  CHECK(fault("{\"flags\": [1,]}").starts_with("line 1, column 14: "));
  CHECK(fault("{\"flags\": nul}").starts_with("line 1, column 11: "));
  CHECK(fault("{} x").starts_with("line 1, column 4: "));
  CHECK(fault("{\"flags\": [") == "line 1, column 12: the JSON ends too early");
  CHECK(fault("") == "line 1, column 1: the JSON ends too early");
  CHECK(fault("{\"syscals\": []}") == "line 1, column 2: the key \"syscals\" cannot be honoured");
  CHECK(fault("{}") == "line 1, column 1: defaultAction is missing");
  CHECK(fault(R"({"defaultAction":"SCMP_ACT_NOTIFY"})")
            .starts_with("line 1, column 18: SCMP_ACT_NOTIFY cannot be honoured"));
  CHECK(rule(R"("name":"a","args":[{"index":6,"op":"SCMP_CMP_EQ"}])")
            .ends_with("6 is out of range, or not a whole number"));
}

TEST_CASE("UTF-16, and what is too large or too deep, is refused by name") {
  CHECK(fault("\xff\xfe{\0}\0"s) == "it is UTF-16; save it as UTF-8");
  CHECK(fault(std::string(Json::longest + 1, ' ')) == "it is larger than 1 MiB");
  CHECK(fault(std::string(100000, '[')) == "line 1, column 33: it is nested more than 32 deep");
}

TEST_CASE("a key that is there twice is refused, since one of its values would be lost") {
  CHECK(fault("{\"syscalls\": [{}],\n \"syscalls\": []}") == "line 2, column 2: the key \"syscalls\" is there twice");
  CHECK(rule(R"("name":"a","name":"b")").ends_with("the key \"name\" is there twice"));
  CHECK(rule(R"("name":"a","Name":"b")").ends_with("the key \"Name\" is there twice"));
  CHECK(rule(R"("name":"a","n\u0061me":"b")").ends_with("a key is there twice, in two spellings"));
}

TEST_CASE("comments may be repeated, and in any language") {
  const std::string comments = R"("//":"café","//":["語",{"a":1,"a":2}],"\/\/":"🙂","# é":1,"# è":2,)";
  CHECK(rule(comments + R"("name":"a")") == "; a 50001");
  CHECK(fault("{" + comments + "\n\"defaultAction\": 1}") == "line 2, column 18: expected a string");
}

TEST_CASE("what only lenient readers take is refused") {
  for (const std::string keys :
       {R"('name':"a")", R"("name":'a')", R"("name":"a" /* why */)", R"("name":"a",)", R"("name":"a","errnoRet":010)",
        R"("name":"a","errnoRet":NaN)", R"("name":"a","errnoRet":1.5)", R"("name":"a","errnoRet":-1)",
        R"("name":"a","errnoRet":18446744073709551616)"}) {
    CAPTURE(keys);
    CHECK(rule(keys).starts_with("line 1, column "));
  }
}
