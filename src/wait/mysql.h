// How MySQL and MariaDB are asked whether they take clients.
//
// They block a host after 100 connections that break off the handshake, but count no login that they refuse. So podinit
// goes through a whole login, with no password. It gives a user name of its own, since wrong passwords can lock the
// app's.
#pragma once

#include <optional>

#include "wait/probe_result.h"

namespace podinit {

// It needs nothing from the server's greeting, and so goes first. A server that is too slow for this attempt then still
// finds a whole login.
void write_mysql_request(Text& out);

// What the start of the server's side amounts to; nothing while it is too short to tell, unless that is `all` there
// will be. `answer` gets all that podinit has to send after its request, so far.
std::optional<ProbeResult> judge_mysql_reply(Str reply, bool all, Text& answer);

}  // namespace podinit
