#include "client/core/claims.h"

#include <algorithm>

namespace baton::client {
namespace {

std::size_t owner_hash(const Wish& wish) {
  return std::hash<std::string>{}(wish.owner) * 31 + std::hash<std::string>{}(wish.terms.name);
}

}  // namespace

Claims::Claims(Context& context, Locator& locator, Session& session, Calls& calls, Farewells& farewells)
    : context_(context),
      locator_(locator),
      session_(session),
      calls_(calls),
      farewells_(farewells),
      jitter_(seeded_by(context.config.make_secret())) {}

void Claims::list() {
  for (Claim* claim : oldest_first()) {
    // Nobody knows what a sleeper has missed, so it joins the queue.
    if (std::exchange(claim->is_asleep, false) && claim->rank == 0) claim->since = context_.now;
    const wire::Stamp since = context_.stamp_of(claim->since);
    claim->answer = Claim::Answer::none;
    if (claim->state == Claim::State::asked && claim->wish.terms.revision > locator_.revision()) {
      claim->state = Claim::State::resting;  // This broker has nothing to withdraw.
      abandon(*claim, outdated_error(claim->wish));
    } else if (claim->state == Claim::State::asked) {
      session_.send(wire::ListWait{claim->id, claim->wish.terms, !claim->wish.queues(), since, claim->rank,
                                   claim->wish.also});
    } else if (claim->state == Claim::State::held) {
      const Time ends = claim->ttl.ends();
      const Duration left = ends == never ? Duration{} : plus_drift(ends - context_.now);
      session_.send(wire::ListHold{claim->id, claim->wish.terms, claim->token, since, left});
    }
  }
  session_.send(wire::Attach{});
}

bool Claims::has_hold_newer_than(wire::Revision revision) const {
  return std::ranges::any_of(claims_, [revision](const auto& claim) {
    return claim.second.state == Claim::State::held && claim.second.wish.terms.revision > revision;
  });
}

void Claims::session_lost(wire::SessionId session, const Secret& secret, std::string_view why) {
  std::size_t holds = 0;
  std::vector<Id> waits;
  for (Claim* claim : oldest_first()) {
    if (claim->state == Claim::State::held) lose(*claim, why);
    if (claim->session == session) ++holds;
    if (claim->state != Claim::State::asked) continue;
    for (std::size_t part = 0; part <= claim->wish.also.size(); ++part) waits.push_back(claim->id + part);
    ask(*claim);
  }
  farewells_.add(session, secret, holds, waits);
}

void Claims::advance() {
  if (give_up_at_ <= context_.now) flush();
  while (deadlines_.first() <= context_.now) {
    Claim& claim = claims_.at(deadlines_.first_id());
    claim.waiting() ? wake(claim) : lose(claim, "its TTL ran out");
  }
}

Claim* Claims::find(Id id, Claim::State state) {
  const auto found = claims_.find(id);
  return found != claims_.end() && found->second.state == state ? &found->second : nullptr;
}

std::vector<Claim*> Claims::oldest_first() {
  std::vector<Claim*> claims;
  claims.reserve(claims_.size());
  for (auto& [id, claim] : claims_) claims.push_back(&claim);
  std::sort(claims.begin(), claims.end(), [](const Claim* a, const Claim* b) { return a->id < b->id; });
  return claims;
}

void Claims::own(Claim& claim) {
  if (claim.wish.can_reenter()) by_owner_.emplace(owner_hash(claim.wish), &claim);
}

void Claims::disown(const Claim& claim) {
  if (!claim.wish.can_reenter()) return;
  auto [it, end] = by_owner_.equal_range(owner_hash(claim.wish));
  it = std::find_if(it, end, [&](const auto& owned) { return owned.second == &claim; });
  if (it != end) by_owner_.erase(it);
}

std::vector<Claim*> Claims::same_owner_and_name(const Wish& wish) {
  std::vector<Claim*> found;
  if (!wish.can_reenter()) return found;
  for (auto [it, end] = by_owner_.equal_range(owner_hash(wish)); it != end; ++it) {
    const Wish& other = it->second->wish;
    if (&other != &wish && other.owner == wish.owner && other.terms.name == wish.terms.name) {
      found.push_back(it->second);
    }
  }
  return found;
}

void Claims::set_timer(Claim& claim) {
  const Time due = claim.waiting() ? std::min(claim.timeout_at, claim.poll_at) : claim.ttl.ends();
  deadlines_.set(claim.id, claim.timer, claim.state == Claim::State::lost ? never : due);
}

void Claims::erase(Claim& claim) {
  disown(claim);
  deadlines_.set(claim.id, claim.timer, never);
  spare_claims_.keep(claims_.extract(claim.id));
}

}  // namespace baton::client
