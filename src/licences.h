// What -l prints: podinit's licence, and the notices owed for what the static binary holds.
#pragma once

#include "base/strings.h"

#ifndef PODINIT_LIBRARIES
#define PODINIT_LIBRARIES "(this build has the libraries of its host)"
#endif

namespace podinit {

inline constexpr Str licences = R"(podinit   Copyright (c) 2026 The podinit authors: MIT licence, below.
)"
                                "Statically linked in the release binary: " PODINIT_LIBRARIES R"(
musl      Copyright (c) 2005-2020 Rich Felker, et al.: MIT licence.
json-c    Copyright (c) 2009-2012 Eric Haszlakiewicz, 2004-2005 Metaparadigm Pte Ltd:
          MIT licence.
libcap    Copyright (c) 1997-2021 Andrew G. Morgan, 1997 Andrew Main: BSD licence, below.
libseccomp  Copyright (c) 2012-2020 Red Hat, Cisco Systems and others:
          GNU Lesser General Public License, version 2.1. Each release comes with
          that text (NOTICES), libseccomp's source and podinit's own, with which
          you can link podinit against a changed libseccomp.

MIT licence: Permission is hereby granted, free of charge, to any person
obtaining a copy of this software and associated documentation files (the
"Software"), to deal in the Software without restriction, including without
limitation the rights to use, copy, modify, merge, publish, distribute,
sublicense, and/or sell copies of the Software, and to permit persons to whom the
Software is furnished to do so, subject to the following conditions:
The above copyright notice and this permission notice shall be included in all
copies or substantial portions of the Software.
THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR
IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY, FITNESS
FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE AUTHORS OR
COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER LIABILITY, WHETHER IN
AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM, OUT OF OR IN CONNECTION
WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE SOFTWARE.

BSD licence: Redistribution and use in source and binary forms of libcap, with
or without modification, are permitted provided that the following conditions
are met:
1. Redistributions of source code must retain any existing copyright notice, and
this entire permission notice in its entirety, including the disclaimer of
warranties.
2. Redistributions in binary form must reproduce all prior and current copyright
notices, this list of conditions, and the following disclaimer in the
documentation and/or other materials provided with the distribution.
3. The name of any author may not be used to endorse or promote products derived
from this software without their specific prior written permission.
THIS SOFTWARE IS PROVIDED ``AS IS'' AND ANY EXPRESS OR IMPLIED WARRANTIES,
INCLUDING, BUT NOT LIMITED TO, THE IMPLIED WARRANTIES OF MERCHANTABILITY AND
FITNESS FOR A PARTICULAR PURPOSE ARE DISCLAIMED. IN NO EVENT SHALL THE AUTHOR(S)
BE LIABLE FOR ANY DIRECT, INDIRECT, INCIDENTAL, SPECIAL, EXEMPLARY, OR
CONSEQUENTIAL DAMAGES (INCLUDING, BUT NOT LIMITED TO, PROCUREMENT OF SUBSTITUTE
GOODS OR SERVICES; LOSS OF USE, DATA, OR PROFITS; OR BUSINESS INTERRUPTION)
HOWEVER CAUSED AND ON ANY THEORY OF LIABILITY, WHETHER IN CONTRACT, STRICT
LIABILITY, OR TORT (INCLUDING NEGLIGENCE OR OTHERWISE) ARISING IN ANY WAY OUT OF
THE USE OF THIS SOFTWARE, EVEN IF ADVISED OF THE POSSIBILITY OF SUCH DAMAGE.
)";

}  // namespace podinit
