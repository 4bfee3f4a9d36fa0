// Reads a profile as an x86_64 machine with Linux 5.10 and CAP_CHOWN would, and writes down what would be compiled.
#pragma once

#include <sstream>
#include <string>

#include "confine/profile.h"

class RecordingCompiler final : podinit::ProfileCompiler {
 public:
  struct Outcome {
    std::string calls;
    std::string error;
  };

  static Outcome compile(podinit::Str text) {
    podinit::FixedText<512> error;
    podinit::FixedText<512> warnings;
    podinit::Json json(text, error, warnings);
    RecordingCompiler compiler;
    read_profile(json, compiler);
    return {compiler.out_.str(), error.c_str()};
  }

 private:
  [[nodiscard]] Machine machine() const override { return {"X86_64", "amd64", "5.10.0-x"}; }
  [[nodiscard]] bool has_capability(const char* name) const override { return podinit::Str(name) == "CAP_CHOWN"; }

  int begin(podinit::FilterAction fallback, unsigned flags) override {
    out_ << std::hex << "default " << fallback << " flags " << flags;
    return 0;
  }
  int add_architecture(podinit::Str name) override {
    out_ << "; " << name;
    return 0;
  }
  int add_rule(const char* call, podinit::FilterAction action, std::span<const podinit::Comparison> tests) override {
    if (tests.size() > 6) std::abort();  // libseccomp's limit, which the real compiler relies on
    out_ << "; " << call << ' ' << action;
    for (const auto& test : tests) {
      out_ << " [" << test.index << ' ' << int{test.op} << ' ' << test.value << ' ' << test.value_two << ']';
    }
    return 0;
  }

  std::ostringstream out_;
};
