#include "confine/plan.h"

#include <linux/capability.h>

#include <vector>

#include "confine/accounts.h"
#include "unit/unit.h"

namespace {

constexpr CapSet all = (CapSet{1} << 41) - 1;
constexpr CapSet bind = cap_bit(CAP_NET_BIND_SERVICE);
constexpr Privileges root{.caps = {all, all, 0, 0, all}};
constexpr Privileges arbitrary{.uid = 1234, .gid = 0, .caps = {.bounding = bind}};

}  // namespace

TEST_CASE("a user is resolved by name or number, and a broken id never stands for root") {
  const auto resolved = [](Str user) {
    std::array<Id, 4> groups{};
    Str home;
    FixedText<256> error;
    const AccountFiles files{"#app:x:1:1\napp:x:7:8::/home/app:\r\nblank:x:::::\nwide:x:4294967296:0:::",
                             "own:x:8:app\nteam:x:9:x,app\r\n"};
    const Account account = resolve_account(user, files, groups, home, error);
    return error.empty() ? formatted("{} {} {} {}", {account.uid, account.gid, account.groups.size(), home})
                         : "refused";
  };
  CHECK(resolved("app") == "7 8 2 /home/app");
  CHECK(resolved("7:team") == "7 9 1 /home/app");
  CHECK(resolved("55") == "55 0 1 /");
  for (const Str bad : {"blank", "wide", "ap", "#app", "app:tea", "-1", "2147483648"}) {
    CHECK(resolved(bad) == "refused");
  }
}

TEST_CASE("leaving root keeps the bounding set, and only CAP_KILL for podinit") {
  const Plan plan = plan_confinement(root, {.account = Account{7, 8}});
  CHECK(plan.command.caps == Capabilities{.bounding = all});
  CHECK(plan.surplus == cap_bit(CAP_KILL));
  CHECK(plan.missing == 0);
}

TEST_CASE("kept capabilities are in all five sets, also beside --cap-drop all") {
  CHECK(plan_confinement(root, {.account = Account{7, 8}, .keep = bind, .drop = ~CapSet{0}}).command.caps ==
        Capabilities{bind, bind, bind, bind, bind});
}

TEST_CASE("a filter implies no_new_privs, and drops CAP_SYS_PTRACE unless that is kept by name") {
  const CapSet trace = cap_bit(CAP_SYS_PTRACE);
  const Plan plan = plan_confinement(root, {.filtered = true});
  CHECK(plan.command.no_new_privs);
  CHECK(plan.command.caps.bounding == (all & ~trace));
  CHECK(plan_confinement(root, {.keep = trace, .filtered = true}).command.caps.permitted == trace);
}

TEST_CASE("with no privilege, what holds already succeeds, and more is missing") {
  CHECK(plan_confinement(arbitrary, {.account = Account{1234, 0}, .keep = 0}).missing == 0);
  CHECK(plan_confinement(arbitrary, {.account = Account{1, 1}, .keep = bind}).missing ==
        (cap_bit(CAP_SETUID) | cap_bit(CAP_SETGID) | bind));
}

TEST_CASE("a debug shell never gets a capability that its caller or the command lacks") {
  std::array<Id, 4> groups{};
  const Privileges command = parse_privileges(
                                 "Uid:\t7\t7\nGid:\t8\nGroups:\t8 9 "
                                 "\nCapPrm:\t0420\nCapInh:\t0400\nCapAmb:\t0400\nCapBnd:\t0400\nNoNewPrivs:\t1\n",
                                 groups)
                                 .value_or(root);
  const Privileges shell = shell_privileges(root, command);
  CHECK((shell.uid == 7 && shell.groups.size() == 2 && shell.no_new_privs && shell.caps.ambient == bind &&
         shell.caps.bounding == bind));
  CHECK(shell_privileges({.uid = 7}, command).caps == Capabilities{});
  CHECK(!parse_privileges("", groups));
}

TEST_CASE("accounts read the same with a byte-order mark, blanks, comments and NIS lines") {
  std::array<Id, 4> groups{};
  Str home;
  FixedText<256> error;
  const AccountFiles files{
      "\xef\xbb\xbf"
      "app:x: 7 :8::/home/app:\n\n+other::9:0:::\n+::::::\n",
      "\xef\xbb\xbf"
      "b:x:30:app\n# c:x:1:app\n+wheel:::app\n-x:::app\n a:x:20 : x, app \nb2:x:30:app"};
  const Account account = resolve_account("app", files, groups, home, error);
  CHECK(error.view() == "");
  CHECK(account.uid == 7);
  CHECK(std::vector(account.groups.begin(), account.groups.end()) == std::vector<Id>{8, 20, 30});
  CHECK(!resolve_account("9", files, groups, home, error).names_groups);
}

TEST_CASE("with no ambient set, only root can keep a capability") {
  Privileges sandboxed = root;
  sandboxed.has_ambient_set = false;
  CHECK(plan_confinement(sandboxed, {.account = Account{7, 8}, .keep = bind}).needs_ambient_set);
  CHECK(!plan_confinement(sandboxed, {.account = Account{7, 8}, .keep = 0}).needs_ambient_set);
  CHECK(plan_confinement(sandboxed, {.keep = bind}).command.caps == Capabilities{bind, bind, bind, 0, bind});
}
