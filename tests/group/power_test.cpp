// A pair or a witness loses power as soon as it has answered. In a control the disk ignores syncs, and the
// same check must find the loss.
#include "tests/support/power.h"

#include "broker/arbiter/arbiter.h"
#include "tests/group/scene.h"

namespace baton::test {
namespace {

// A busy machine can make any one call time out, and an arbiter allows a repeat.
void repeat_until_answered(const std::function<void()>& call) {
  await("the witness to answer", [&] {
    try {
      call();
      return true;
    } catch (const broker::ArbiterError&) {
      return false;
    }
  });
}

TEST_CASE("a swap that a witness has answered survives a power cut") {
  const bool syncs_work = GENERATE(true, false);
  Witness witness;
  witness.kill();
  witness.wipe();
  Power power(witness);
  witness.start();
  broker::ArbiterSettings settings;
  settings.parse(witness.url("a"));

  if (!syncs_work) power.ignore_syncs();
  broker::Roster answered;
  for (const auto arbiter = broker::make_arbiter(settings); answered.version < 2;) {
    const broker::Roster next{{1, 1}, answered.version + 1, 7};
    power.sync_only_for([&] { repeat_until_answered([&] { answered = arbiter->swap(answered, next); }); });
    REQUIRE(answered == next);
  }
  power.cut();
  witness.start();

  broker::Roster kept;
  repeat_until_answered([&] { kept = broker::make_arbiter(settings)->read(); });
  CHECK((kept == answered) == syncs_work);
}

// Both members of a pair lose power, and only the one that had this role comes back.
bool hold_survives_at(Role role, bool syncs_work) {
  Group group({.start = false});
  Power first(group[0]);
  Power second(group[1]);
  const auto power_of = [&](const Member& member) -> Power& { return &member == &group[0] ? first : second; };
  group.start();
  Client client = patient_client(group);
  client.connect();
  Member& standby = group.standby();
  Member& primary = group.primary();
  Member& survivor = role == Role::standby ? standby : primary;
  // With no witness, a slow member cannot be dropped from the roster.
  group.arbiter().kill();

  if (!syncs_work) power_of(survivor).ignore_syncs();
  DetachedHold hold;
  power_of(survivor).sync_only_for([&] { hold = client.acquire_detached("a", {.ttl = 1h}); });
  first.cut();
  second.cut();

  group.arbiter().start();
  survivor.start();
  return client.check("a", hold.token);
}

TEST_CASE("when a pair loses power its standby alone has what was answered") {
  const bool syncs_work = GENERATE(true, false);
  CHECK(hold_survives_at(Role::standby, syncs_work) == syncs_work);
}

TEST_CASE("when a pair loses power its primary alone has what was answered") {
  CHECK(hold_survives_at(Role::primary, true));
}

}  // namespace
}  // namespace baton::test
