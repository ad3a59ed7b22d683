#include "broker/claims/wait_notices.h"

#include "broker/claims/rank.h"

namespace baton::broker {

void WaitNotices::repeat_all(GroupTime now) {
  sessions_.for_each([&](const Session& session) {
    for (const Claim* wait : session.claims.waits()) repeat(*wait, now);
  });
}

void WaitNotices::repeat(const Claim& wait, GroupTime now) {
  if (!wait.once && !wait.inherited && wait.standing != Standing::sleeping) add(wait, now);
}

// Notices that are no longer needed are dropped early, so that the broker does not wake up for them.
void WaitNotices::send_due(GroupTime now, bool recovering) {
  for (; !due_.empty(); due_.pop_front()) {
    Session* session = sessions_.find(due_.front().session);
    const Claim* wait = session != nullptr ? session->claims.find(due_.front().id) : nullptr;
    if (wait == nullptr || wait->holding()) continue;
    if (due_.front().at > now) return;
    // A lock that has a holder is busy, whether or not the broker could grant it.
    const bool waits_for_recovery = recovering && wait->entry->first_holder == nullptr;
    sessions_.send(*session, Commit::plain,
                   wire::Queued{id_of_wait(*wait), rank_of(wait->since, group_.record()), waits_for_recovery,
                                describe_pause(pauses_.over(*wait))});
    deadlocks_.suspect(now);
  }
}

}  // namespace baton::broker
