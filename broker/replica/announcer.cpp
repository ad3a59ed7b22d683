#include "broker/replica/announcer.h"

#include "broker/replica/relocation.h"

namespace baton::broker {

void Announcer::beat(PrimaryRole* as_primary, Intent intent, Time now) {
  const GroupConfig& config = member_.config();
  next_beat_ = now + timing::beat;
  announced_ = roster_.known();
  if (as_primary != nullptr) as_primary->standbys().publish(now);
  output_.publish(member_.id(), peer::Beat{.process = config.process,
                                           .epoch = member_.group().epoch,
                                           .primary = as_primary != nullptr,
                                           .led_epoch = led_stored_epoch(member_, peers_),
                                           .sync = config.sync,
                                           .arbitration = member_.membership().arbiter().arbitration,
                                           .roster = roster_.known(),
                                           .position = as_primary != nullptr ? as_primary->position() : 0,
                                           .now = clock_.at(now),
                                           .successor = intent.successor,
                                           .leaving = intent.is_leaving});
  if (config.revision != wire::Revision::release_0_1) send_hellos(as_primary, now);
}

void Announcer::send_hellos(PrimaryRole* as_primary, Time now) {
  const MembershipRecord& stored = member_.membership().stored();
  peer::Hello hello{.process = member_.config().process,
                    .revision = member_.config().revision,
                    .sent = now,
                    .cap = member_.config().limits.session_timeout,
                    .last_commit = member_.last_commit(),
                    .may_be_copy = may_be_copy(member_, peers_),
                    .former_id = member_.origin() == Origin::home ? 0 : member_.former_id(),
                    .keys = member_.keys_digest(),
                    .standing = {.arrangement = stored.arrangement,
                                 .removed = stored.removed,
                                 .was_named = stored.named_as == member_.id(),
                                 .pledge = stored.pledge,
                                 .objection = participant_.objection()},
                    .http = member_.config().http};
  reconfiguration_.describe(hello.standing);
  for (const Peer* peer : peers_.others()) {
    if (as_primary != nullptr) hello.assurance = as_primary->standbys().assure(*peer, now);
    output_.send_to_peer(member_.id(), peer->index, hello);
  }
}

}  // namespace baton::broker
