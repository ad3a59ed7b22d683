// How a worker looks for its own hold, as an operator would.
#include "tests/sim/worker.h"

namespace baton::sim {
namespace {

bool shows(const wire::Listing& listing, const Hold& hold) {
  return std::ranges::any_of(listing.locks, [&hold](const wire::LockRow& lock) {
    return lock.name == hold.name && std::ranges::count(lock.claims, hold.token, &wire::ClaimRow::token) != 0;
  });
}

}  // namespace

// Under harsher faults, a listing can come from a broker that has been deposed.
bool Worker::must_be_shown(const Entry& entry) const {
  return stage_.plan.gentle && !entry.over && entry.hold->until > stage_.world.now() &&
         !stage_.holds.may_be_revoked(*entry.hold);
}

void Worker::look_for(const Entry& entry) {
  client::GroupCore& group = client_.group();
  if (stage_.plan.jobs && dice_.one_in(3))
    return await(dice_.one_in(2) ? group.query(wire::ListDefinitions{}) : group.query(wire::ListPauses{}),
                 "list");
  const bool exact = dice_.one_in(2);
  await(group.query(wire::List{0, exact ? entry.hold->name : "", exact}), "list",
        [this, &entry](const client::Outcome& outcome) {
          if (outcome.error) return;
          const auto& listing = std::get<wire::Listing>(outcome.replies.front());
          if (shows(listing, *entry.hold)) return stage_.log.count(Path::hold_listed);
          if (!listing.recovering && listing.cursor == 0 && must_be_shown(entry))
            throw Violation("listing", entry.hold->describe() + " is missing from a listing");
        });
}

// A watch begins with the present holders, but in a new epoch some of them may come later.
void Worker::watch_for(const Entry& entry) {
  client::Watches& watches = client_.group().watches();
  const wire::Id watch = watches.add(entry.hold->name);
  await(watches.next(watch, 1s), "watch",
        [this, &entry, watch, epoch = client_.group().epoch()](const client::Outcome& outcome) {
          stage_.world.later(0us, [this, watch] { client_.group().watches().remove(watch); });
          if (outcome.replies.empty()) return;
          if (shows(std::get<wire::Listing>(outcome.replies.front()), *entry.hold))
            return stage_.log.count(Path::hold_watched);
          if (client_.group().epoch() == epoch && must_be_shown(entry))
            throw Violation("watch", entry.hold->describe() + " is missing from a new watch");
        });
}

}  // namespace baton::sim
