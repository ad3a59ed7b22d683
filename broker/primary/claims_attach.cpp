// How holds and waits pass into a new epoch: first from the ledger, then from each client's own list.
#include <algorithm>

#include "broker/primary/claims.h"
#include "common/validate.h"

namespace baton::broker {
namespace {

using namespace std::chrono_literals;

constexpr int rank_time_bits = 52;

// A rank is the exact arrival in group time, and an age is only as good as the network. But group time
// stands still through a reboot, so a rank from another timeline cannot be compared with an age.
Time arrival_of(const Session& session, const wire::ListWait& listed, const GroupRecord& group) {
  const Time by_age = session.time_of(listed.since);
  const Time by_rank(Duration(listed.rank % (std::uint64_t{1} << rank_time_bits)));
  const bool believable = listed.rank == rank_of(by_rank, group) && by_rank <= session.heard + 1s;
  return believable ? by_rank : by_age;
}

}  // namespace

std::uint64_t rank_of(Time arrival, const GroupRecord& group) {
  return group.timeline << rank_time_bits | std::max<Duration::rep>(arrival.time_since_epoch().count(), 1);
}

void Claims::inherit(const ClaimRecord& record) {
  last_key_ = std::max(last_key_, record.key);
  Session* session = sessions_.find(record.session);
  if (session == nullptr && !record.stored) return;
  Claim& claim = create(session, record.id, record.key, record.terms);
  claim.token = record.token;
  claim.since = record.since;
  claim.inherited = session != nullptr;
  if (record.token == 0) {
    claim.standing = Standing::away;
    return enqueue(session, claim, record.terms.name);
  }
  table_.restore_hold(claim, record.terms.name);
  if (record.ends != Time{}) set_end(claim, record.ends);
  if (!record.stored) return;
  claim.details->label = record.label;
  claim.details->evicted = record.evicted;
  if (claim.session != record.session) end(claim, Commit::stored);
}

void Claims::apply(Session& session, const wire::ListHold& listed) {
  Claim* hold = find(session, listed.id);
  if (hold != nullptr && !hold->holding()) {
    retire(*hold, Commit::plain);
    hold = nullptr;
  }
  if (hold == nullptr) {
    // Outside recovery the table is whole, so a hold that it lacks has ended, and the lock may have passed
    // on while the list was on its way. The same goes for a hold that would have been stored.
    const bool stands = recovering_ && session.inherited && tokens_.is_from_earlier_epoch(listed.token) &&
                        problem_with_terms(listed.terms).empty() && !listed.terms.handle &&
                        listed.terms.min_hold == Duration{} &&
                        session.claims.size() < limits::claims_per_session;
    if (!stands) return sessions_.send(session, Commit::plain, wire::Lost{listed.id});
    hold = &create(session, listed.id, listed.terms);
    hold->token = listed.token;
    hold->since = session.time_of(listed.since);
    table_.restore_hold(*hold, listed.terms.name);
  } else {
    // The mirror may have missed a change of mode or token, or have one whose news was lost.
    if (tokens_.is_from_earlier_epoch(listed.token)) hold->token = listed.token;
    const bool may_be_exclusive = recovering_ || !hold->kind.shared;
    if (hold->kind.limit == 0) table_.set_kind(*hold, {.shared = listed.terms.shared || !may_be_exclusive});
  }
  hold->inherited = false;
  if (listed.ttl_left > Duration{}) {
    const Time ends = context_.now + std::min(listed.ttl_left, 2 * limits::longest_ttl);
    if (!hold->details || hold->details->ends == never || hold->details->ends < ends) set_end(*hold, ends);
  } else if (hold->details) {
    set_end(*hold, never);
  }
  journal(*hold);
}

// Listed waits are kept until the Attach, which may never come, so they are bounded here too.
void Claims::list(Session& session, wire::ListWait&& listed) {
  const std::size_t names = 1 + listed.also.size();
  wire::Denied denied{listed.id, wire::Code::invalid, problem_with_terms(listed.terms, listed.also)};
  if (denied.text.empty())
    denied = {listed.id, wire::Code::limit,
              limit_passed_by(session.listed_names + names, listed_names_ + names)};
  if (!denied.text.empty()) return sessions_.send(session, Commit::plain, std::move(denied));
  session.listed_names += names;
  listed_names_ += names;
  session.listed_waits.push_back(std::move(listed));
}

void Claims::attach(Session& session) {
  listed_names_ -= std::exchange(session.listed_names, 0);
  set_standing(session, Standing::waiting);
  for (const wire::ListWait& listed : std::exchange(session.listed_waits, {})) reclaim(session, listed);
  if (!session.inherited) return;
  std::vector<Claim*> unlisted;
  session.claims.for_each([&unlisted](Claim& claim) {
    if (claim.inherited) unlisted.push_back(&claim);
  });
  for (Claim* claim : unlisted) cut_short(*claim, Commit::plain);
}

void Claims::reclaim(Session& session, const wire::ListWait& listed) {
  std::vector<Claim*> known;
  for (std::size_t part = 0; part <= listed.also.size(); ++part) {
    Claim* claim = find(session, listed.id + part);
    if (claim != nullptr && claim->inherited) known.push_back(claim);
  }
  // A detached wait follows its client to a new session, but not back with a list that was slow.
  Claim* detached = find(listed.terms.handle);
  if (detached != nullptr && detached->session <= session.id() && known.empty()) known.push_back(detached);
  if (known.size() > listed.also.size() &&
      std::all_of(known.begin(), known.end(), std::mem_fn(&Claim::stored))) {
    // Granting it again would restart the TTL that an eviction lets run out.
    if (known.front()->details->evicted)
      return sessions_.send(session, Commit::plain, wire::Denied{listed.id, wire::Code::not_held});
    // The grant was stored, and only its news was lost.
    for (Claim* hold : known) {
      hold->inherited = false;
      start_hold(session, *hold);
    }
    return tell_granted(session, listed.id, *known.front());
  }
  const bool has_place = !known.empty() && !known.front()->holding();
  const Time arrival = has_place ? known.front()->since : arrival_of(session, listed, context_.group);
  for (Claim* claim : known) retire(*claim, Commit::plain);
  request(session, {listed.id, listed.terms, listed.once, listed.also}, arrival);
}

}  // namespace baton::broker
