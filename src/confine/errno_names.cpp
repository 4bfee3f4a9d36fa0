#include "confine/errno_names.h"

#include <cerrno>

namespace podinit {
namespace {

static_assert(ENOSYS == 38 && EHWPOISON == 133, "the names below follow Linux's common numbering");

// From 1 up, less the E. Two numbers are unused, and their places hold aliases.
constexpr int would_block_place = 41;
constexpr int not_supported_place = 58;
constexpr Str names =
    "PERM NOENT SRCH INTR IO NXIO 2BIG NOEXEC BADF CHILD AGAIN NOMEM ACCES FAULT NOTBLK BUSY EXIST XDEV NODEV "
    "NOTDIR ISDIR INVAL NFILE MFILE NOTTY TXTBSY FBIG NOSPC SPIPE ROFS MLINK PIPE DOM RANGE DEADLK NAMETOOLONG "
    "NOLCK NOSYS NOTEMPTY LOOP WOULDBLOCK NOMSG IDRM CHRNG L2NSYNC L3HLT L3RST LNRNG UNATCH NOCSI L2HLT BADE BADR "
    "XFULL NOANO BADRQC BADSLT NOTSUP BFONT NOSTR NODATA TIME NOSR NONET NOPKG REMOTE NOLINK ADV SRMNT COMM PROTO "
    "MULTIHOP DOTDOT BADMSG OVERFLOW NOTUNIQ BADFD REMCHG LIBACC LIBBAD LIBSCN LIBMAX LIBEXEC ILSEQ RESTART STRPIPE "
    "USERS NOTSOCK DESTADDRREQ MSGSIZE PROTOTYPE NOPROTOOPT PROTONOSUPPORT SOCKTNOSUPPORT OPNOTSUPP PFNOSUPPORT "
    "AFNOSUPPORT ADDRINUSE ADDRNOTAVAIL NETDOWN NETUNREACH NETRESET CONNABORTED CONNRESET NOBUFS ISCONN NOTCONN "
    "SHUTDOWN TOOMANYREFS TIMEDOUT CONNREFUSED HOSTDOWN HOSTUNREACH ALREADY INPROGRESS STALE UCLEAN NOTNAM NAVAIL "
    "ISNAM REMOTEIO DQUOT NOMEDIUM MEDIUMTYPE CANCELED NOKEY KEYEXPIRED KEYREVOKED KEYREJECTED OWNERDEAD "
    "NOTRECOVERABLE RFKILL HWPOISON ";

}  // namespace

std::optional<int> parse_errno(Str text) {
  text = trim(text);
  if (const auto number = parse_unsigned(text, largest_errno)) return static_cast<int>(*number);
  const int place = take_prefix_any_case(text, "E") ? index_in(names, text) + 1 : 0;
  if (place == 0) return std::nullopt;
  if (place == would_block_place) return EAGAIN;
  return place == not_supported_place ? EOPNOTSUPP : place;
}

}  // namespace podinit
