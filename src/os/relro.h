// RELRO for a static program.
#pragma once

namespace podinit {

// Makes the pointers that were relocated at the start read-only, as a dynamic loader would. Static musl does not.
void protect_relocated_data();

}  // namespace podinit
