#include "why/inquiry.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#include "os/clock.h"
#include "why/watch.h"
#include "why/words.h"

namespace podinit {
namespace {

struct Finding {
  std::array<char, 512> words;
  Micros at;
  bool is_whole;
};

constexpr Micros shortest_watch = 150 * millisecond;

[[noreturn, gnu::noinline]] void watch_in_child(Micros until, Finding& found) {
  SYS(prctl, PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0).ignore();
  // A fifth of the time is kept for a busy machine.
  const Watch watch(until - time_until(until) / 5, ::getppid());
  const Answer* answer = watch.answer().value_or(nullptr);
  if (answer != nullptr && answer->cause() != nullptr && answer->cause()->kind != WaitKind::unknown) {
    const Wording wording{*answer, Audience::log};
    Text words(found.words);
    words.add(wording.heading() == Str("likely cause") ? "; likely cause: " : "; ");
    wording.add_conclusion(words);
    found.at = read_clock();
    __atomic_store_n(&found.is_whole, true, __ATOMIC_RELEASE);
  }
  ::_exit(0);
}

}  // namespace

Micros Inquiry::tend(Micros due) {
  if (due != due_) {
    if (helper_ != 0) SYS(kill, helper_, SIGKILL).ignore();
    due_ = due;
    const Micros lead = std::min(time_until(due) / 2, longest_watch);
    starts_at_ = due != never && lead >= shortest_watch ? due - lead : never;
  }
  if (helper_ != 0 && SYS(waitpid, helper_, nullptr, WNOHANG | static_cast<int>(__WCLONE)).value_or(1) != 0) {
    helper_ = 0;
  }
  if (starts_at_ != never && time_until(starts_at_) == 0) start();
  return starts_at_;
}

// With no flags, clone is a fork whose end sends no signal and is hidden from an ordinary wait. So the helper is never
// taken for a child that the command has left.
void Inquiry::start() {
  starts_at_ = never;
  if (helper_ != 0) return;
  found_ = Pages(sizeof(Finding), Pages::Sharing::with_children);
  if (found_.empty()) return;
  const Result<> cloned = SYS_RAW(clone, 0, 0, 0, 0, 0);
  if (cloned.value_or(-1) == 0) watch_in_child(due_, found_.as<Finding>()[0]);
  helper_ = cloned.value_or(0);
}

Str Inquiry::cause() const {
  if (found_.empty()) return "";
  const Finding& found = found_.as<Finding>()[0];
  const bool is_fresh = __atomic_load_n(&found.is_whole, __ATOMIC_ACQUIRE) && read_clock() < found.at + 2 * second;
  return is_fresh ? found.words.data() : "";
}

}  // namespace podinit
