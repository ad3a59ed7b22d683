#include "broker/claims/grant_pass.h"

#include <fmt/core.h>

#include "common/base/text.h"

namespace baton::broker {

void GrantPass::run(GroupTime now) {
  while (grants_.are_possible()) {
    if (Claim* next = table_.next_in_turn()) {
      serve(*next, now);
    } else if (!tries_.empty() && refuse_tries(now)) {
      continue;
    } else if (!newcomers_.empty()) {
      bound_queues(now);
    } else {
      break;
    }
  }
}

void GrantPass::serve(Claim& wait, GroupTime now) {
  // Its key may have succeeded while it waited.
  if (auto done =
          wait.job() != nullptr ? admission_.refusal_as_done(wait.entry->name, *wait.job()) : std::nullopt)
    return endings_.refuse(wait, denial(0, std::move(*done)), now, Commit::stored);
  if (pauses_.over(wait) != nullptr || !slots_.are_known(wait) || !rates_.allows(wait, now))
    return table_.put_off(wait);

  Session& session = sessions_.at(wait.session);
  if (wait.owner != 0 && wait.since + reply_delay <= now) deadlocks_.suspect(now);
  tally_.granted_from_queue(wait, now);
  if (!takes_room(wait.kind)) {
    grants_.give_turn(session, wait, now);
    return endings_.end(wait, Ending::served, now);
  }
  table_.hold(wait);
  grants_.grant(session, wait, now);
}

Claim* GrantPass::still_waiting(WaitId id) {
  const Session* session = sessions_.find(id.first);
  Claim* claim = session != nullptr ? session->claims.find(id.second) : nullptr;
  return claim != nullptr && !claim->holding() ? claim : nullptr;
}

// Returns whether it refused any. One that waits only for slots to be listed stays, since its lock is not
// busy.
bool GrantPass::refuse_tries(GroupTime now) {
  bool has_refused = false;
  for (const WaitId& id : std::exchange(tries_, {})) {
    Claim* wait = still_waiting(id);
    if (wait == nullptr || !wait->once) continue;
    if (!slots_.are_known(*wait) && has_room(*wait->entry, wait->kind)) {
      tries_.push_back(id);
      continue;
    }
    const Duration delay = rates_.delay_of(*wait, now);
    wire::Denied denied = denial_as_busy(0, pauses_.over(*wait));
    if (!denied.paused && delay > Duration{})
      denied.text = "its rate allows the next grant in " + format_duration(delay);
    tally_.refused_as_busy();
    endings_.refuse(*wait, std::move(denied), now);
    has_refused = true;
  }
  return has_refused;
}

// The last to come is the first to go.
void GrantPass::bound_queues(GroupTime now) {
  Claim* wait = still_waiting(newcomers_.back());
  newcomers_.pop_back();
  if (wait == nullptr || wait->once) return;
  std::string why;
  const bool fits = all_parts(*wait, [&](const Claim& part) {
    const wire::Definition* definition = definitions_.find(part.entry->name);
    if (definition == nullptr || !definition->bounds_queue ||
        queue_length(*part.entry) <= definition->max_waiters)
      return true;
    why = fmt::format("the queue of {} is full, at {} waiters: try again later, or define it with more",
                      quoted(part.entry->name), definition->max_waiters);
    return false;
  });
  if (!fits) endings_.refuse(*wait, {0, wire::Code::limit, std::move(why), /*queue_is_full=*/true}, now);
}

}  // namespace baton::broker
