// What was wrong with a tested stop, or may have been, and the verdict that follows.
#pragma once

#include "base/text.h"
#include "test_stop/story.h"

namespace podinit {

// Each is also the exit status.
enum class Grade : std::uint8_t { pass, fail, unsure };

using Words = FixedText<512>;

struct Name : FixedText<96> {
  explicit Name(const Actor& actor) { format("{v}[{}]", {actor.facts.name.data(), actor.facts.pid}); }
};

struct Finding {
  Grade grade = Grade::pass;  // and then its words are of no account
  Words what;
  Words fix;
};

// Nothing if the actor did nothing wrong, or was only kept waiting by another.
void examine(const Actor& actor, const Story& story, Finding& found);

Grade grade_of(const Story& story);

// Whether there is a --test-expect, and each is up.
bool work_was_saved(const Story& story);

// "exits with 3", and the like.
void add_end(Text& words, const Actor& actor);

// Its parent reaped it, so that it may have failed for all that podinit knows.
bool ended_unseen(const Actor& actor);

}  // namespace podinit
