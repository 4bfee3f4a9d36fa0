#define DOCTEST_CONFIG_IMPLEMENT
#include "support/tap.h"

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape): which ends the run, as it should
  return support::run_cases(count, arguments);
}
