#include "os/sys.h"

int podinit::sys::injected_fault(const char* /*operation*/) { return 0; }
