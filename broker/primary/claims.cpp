// A claim from its grant to its end.
#include "broker/primary/claims.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.h"
#include "common/validate.h"

namespace baton::broker {
namespace {

constexpr std::size_t holds_ended_per_turn = 2000;

Commit commit_for(const Claim& claim, Commit otherwise = Commit::plain) {
  return claim.stored() ? Commit::stored : otherwise;
}

}  // namespace

void Claims::apply(Session& session, const wire::Release& request) {
  Claim* claim = find(session, request.id);
  if (request.lost && claim != nullptr && claim->holding()) wake_all(*claim->entry);
  release(session, request.call, claim, false);
}

void Claims::apply(Session& session, const wire::Cancel& request) {
  release(session, 0, find(session, request.id), true);
}

void Claims::apply(Session& session, const wire::Renew& request) {
  renew(session, request.call, find(session, request.id), request.ttl);
}

void Claims::apply(Session& session, const wire::RenewDetached& request) {
  Claim* hold = find(request.handle);
  if (hold != nullptr && hold->details->evicted) hold = nullptr;
  renew(session, request.call, hold,
        hold != nullptr && request.ttl == Duration{} ? hold->details->ttl : request.ttl);
}

void Claims::apply(Session& session, const wire::ReleaseDetached& request) {
  release(session, request.call, find(request.handle), request.unused);
}

// An upgrade never waits, since two readers that both did would wait for each other.
void Claims::apply(Session& session, const wire::Convert& request) {
  Claim* hold = find(session, request.id);
  wire::Done done{request.call};
  if (hold == nullptr || !hold->holding() || hold->kind.limit != 0 || session.record.evicted) {
    done.code = wire::Code::not_held;
  } else if (!request.shared && (hold->entry->holders > 1 || !can_grant())) {
    done.code = wire::Code::busy;
  } else {
    // Readers that have come and gone since have greater tokens.
    if (!request.shared) hold->token = tokens_.next();
    done.count = hold->token;
    table_.set_kind(*hold, {.shared = request.shared});
    journal(*hold);
  }
  sessions_.send(session, done.code == wire::Code::ok ? commit_for(*hold) : Commit::plain, std::move(done));
}

void Claims::apply(Session& session, const wire::Raise& request) {
  Claim* hold = find(session, request.id);
  if (hold == nullptr || !hold->holding() || hold->stored()) {
    return sessions_.send(session, Commit::mirrored, wire::Done{request.call, wire::Code::not_held});
  }
  const std::optional<Commit> commit = tokens_.raise_to(request.token);
  if (!commit) {
    return sessions_.send(
        session, Commit::plain,
        wire::Done{request.call, wire::Code::invalid,
                   "another broker's tokens are too high for this one: check its wall clock, and wipe it"});
  }
  hold->token = request.token;
  journal(*hold);
  sessions_.send(session, *commit, wire::Done{request.call});
}

void Claims::advance() {
  if (recovering_) return;
  while (first_end() <= context_.now) {
    Claim& hold = *by_end_.begin()->second;
    if (Session* session = sessions_.find(hold.session))
      sessions_.send(*session, Commit::plain, wire::Lost{hold.id});
    context_.output.say_of_client(
        Severity::debug, fmt::format("time is up for token {} on {}", hold.token, quoted(hold.entry->name)));
    note_ttl_expiry(hold);
    // A deposed primary must not give away the lock of a holder that renewed with its successor.
    cut_short(hold, Commit::mirrored);
  }
  if (search_deadlocks_at_ <= context_.now) break_deadlocks();
  while (can_grant()) {
    if (Claim* next = table_.grant_next()) {
      if (next->owner != 0 && next->since + reply_delay <= context_.now) suspect_deadlock();
      context_.tally.granted_from_queue(*next, context_.now);
      grant(*sessions_.find(next->session), *next);
    } else if (!unanswered_tries_.empty()) {
      answer_tries();
    } else {
      break;
    }
  }
  watches_.publish();
}

// A hold with neither session nor handle was only staying for its minimum.
void Claims::note_ttl_expiry(const Claim& hold) {
  if (hold.session == 0 && !hold.details->handle) return;
  const std::string& label =
      hold.session != 0 ? sessions_.at(hold.session).record.label : hold.details->label;
  context_.tally.note(Incident::ttl_expired, context_.now, label, hold.entry->name);
}

Time Claims::deadline() const { return recovering_ ? never : std::min(first_end(), search_deadlocks_at_); }

// Siblings share a token and one event, so that their client never knows of only some.
void Claims::grant(Session& session, Claim& claim) {
  const wire::Token token = tokens_.next();
  wire::Id first = claim.id;
  for (Claim* part = &claim; part->token == 0;) {
    first = std::min(first, part->id);
    part->token = token;
    session.waits.remove(*part);
    start_hold(session, *part);
    part = std::exchange(part->sibling, part);
  }
  tell_granted(session, first, claim);
}

void Claims::start_hold(Session& session, Claim& claim) {
  claim.since = context_.now;
  if (claim.details && claim.details->ttl != Duration{}) set_end(claim, context_.now + claim.details->ttl);
  if (claim.stored()) {
    claim.details->label = session.record.label;
    if (claim.details->handle) detach(claim);
  }
  journal(claim);
}

void Claims::tell_granted(Session& session, wire::Id id, const Claim& hold) {
  sessions_.send(session, commit_for(hold),
                 wire::Granted{id, hold.token, session.stamp, context_.now - session.heard,
                               context_.now < context_.group.young_until});
}

void Claims::renew(Session& session, wire::Id call, Claim* hold, Duration ttl) {
  using enum wire::Code;
  const auto answer = [&](Commit commit, wire::Code code, std::string text = {}) {
    sessions_.send(session, commit, wire::Done{call, code, std::move(text)});
  };
  if (hold == nullptr || !hold->holding() || session.record.evicted)
    return answer(Commit::mirrored, not_held);
  if (std::string problem = problem_with_ttl(ttl); !problem.empty()) {
    return answer(Commit::plain, invalid, std::move(problem));
  }
  if (std::string passed = limit_passed_by(ttl); !passed.empty())
    return answer(Commit::plain, limit, std::move(passed));
  if (hold->stored() && !context_.journal.store_failure().empty()) {
    return answer(Commit::plain, storage, context_.journal.store_failure());
  }
  set_end(*hold, context_.now + ttl);
  hold->details->ttl = ttl;
  journal(*hold);
  answer(commit_for(*hold), ok);
}

void Claims::release(Session& session, wire::Id call, Claim* claim, bool unused) {
  if (claim == nullptr) {
    if (call != 0) sessions_.send(session, Commit::mirrored, wire::Done{call, wire::Code::not_held});
    return;
  }
  const Commit commit = commit_for(*claim);
  if (!claim->holding()) {
    withdraw(*claim);
  } else {
    unused ? retire(*claim, commit) : end(*claim, commit);
  }
  if (call != 0) sessions_.send(session, commit, wire::Done{call});
}

bool Claims::end_some(Session& session) {
  listed_names_ -= std::exchange(session.listed_names, 0);
  while (!session.watches.empty()) watches_.remove(session, session.watches.begin()->first);
  for (std::size_t count = 0; count < holds_ended_per_turn && !session.claims.empty(); ++count) {
    cut_short(session.claims.any(), Commit::plain);
  }
  return session.claims.empty();
}

// The holder may have changed what the sleepers wait for, and not lived to notify.
void Claims::cut_short(Claim& claim, Commit commit) {
  if (claim.holding()) wake_all(*claim.entry);
  end(claim, commit);
}

void Claims::stop_renewals(Claim& detached) {
  detached.details->evicted = true;
  journal(detached);
}

Claim& Claims::create(Session* session, wire::Id id, std::uint64_t key, const wire::Terms& terms) {
  std::unique_ptr<Claim> created = spare_claims_.take();
  Claim& claim = *created;
  claim.key = key;
  claim.session = session != nullptr ? session->id() : 0;
  claim.id = id;
  claim.owner = terms.owner;
  claim.kind = {terms.limit, terms.shared};
  has_had_semaphores_ = has_had_semaphores_ || terms.limit != 0;
  if (terms.ttl != Duration{} || terms.min_hold != Duration{} || !terms.value.empty() ||
      terms.revision != wire::Revision{}) {
    claim.detailed() = {.ttl = terms.ttl,
                        .min_hold = terms.min_hold,
                        .handle = terms.handle,
                        .revision = terms.revision,
                        .value = terms.value};
  }
  if (terms.handle) by_handle_[terms.handle] = &claim;
  return (session != nullptr ? session->claims : sessionless_).insert(std::move(created));
}

Claim& Claims::create(Session& session, wire::Id id, const wire::Terms& terms) {
  return create(&session, id, ++last_key_, terms);
}

Claim* Claims::find(const Session& session, wire::Id id) {
  return session.claims.find(Claim::hash_of(id), [id](const Claim& claim) { return claim.id == id; });
}

Claim* Claims::find(const Secret& handle) {
  const auto found = by_handle_.find(handle);
  return found == by_handle_.end() ? nullptr : found->second;
}

std::optional<std::string_view> Claims::name_held_by(const Secret& handle) const {
  const auto found = by_handle_.find(handle);
  if (found == by_handle_.end()) return std::nullopt;
  return found->second->entry->name;
}

void Claims::set_end(Claim& hold, Time ends) {
  by_end_.erase({hold.detailed().ends, hold.key});
  hold.details->ends = ends;
  if (ends != never) by_end_.emplace(std::pair(ends, hold.key), &hold);
}

std::unique_ptr<Claim> Claims::extract(Claim& claim) {
  if (claim.session == 0) return sessionless_.extract(claim);
  Session& session = *sessions_.find(claim.session);
  session.waits.remove(claim);
  return session.claims.extract(claim);
}

void Claims::detach(Claim& hold) {
  std::unique_ptr<Claim> detached = extract(hold);
  hold.session = 0;
  sessionless_.insert(std::move(detached));
}

void Claims::forget_handle(Claim& claim) {
  if (claim.details && claim.details->handle) by_handle_.erase(std::exchange(claim.details->handle, {}));
}

// A hold that ends within its minimum stays for the rest of it, and belongs to nobody.
void Claims::end(Claim& claim, Commit commit) {
  const Duration minimum = claim.stored() ? claim.details->min_hold : Duration{};
  if (minimum == Duration{} || claim.since + minimum <= context_.now) return retire(claim, commit);
  detach(claim);
  forget_handle(claim);
  set_end(claim, claim.since + minimum);
  journal(claim);
}

void Claims::retire(Claim& claim, Commit commit) {
  context_.tally.ended(claim, context_.now);
  if (claim.notified && !claim.holding()) wake_all(*claim.entry);
  commit = commit_for(claim, commit);
  if (claim.stored() || context_.journal.is_mirrored()) {
    context_.journal.append(ClaimEnded{claim.key, claim.stored()});
  }
  if (claim.details) set_end(claim, never);
  if (commit == Commit::plain) return destroy(claim);
  claim.ending = true;
  detach(claim);
  forget_handle(claim);
  context_.journal.after(commit, [this, &claim] { destroy(claim); });
}

void Claims::destroy(Claim& claim) {
  forget_handle(claim);
  if (claim.holding()) watches_.holders_changed(claim.entry->name);
  table_.remove(claim);
  std::unique_ptr<Claim> spare = extract(claim);
  std::destroy_at(&claim);
  new (&claim) Claim;  // Not value-initialised, which would first zero all its bytes.
  spare_claims_.keep(std::move(spare));
}

void Claims::journal(const Claim& claim) {
  if (claim.holding()) watches_.holders_changed(claim.entry->name);
  if (claim.stored() || context_.journal.is_mirrored()) context_.journal.append(record_of(claim));
}

ClaimRecord record_of(const Claim& claim) {
  ClaimRecord record{claim.key, claim.session, claim.id, {claim.entry->name}, claim.since, claim.token};
  record.terms.owner = claim.owner;
  record.terms.shared = claim.kind.shared;
  record.terms.limit = claim.kind.limit;
  if (const ClaimDetails* details = claim.details.get()) {
    record.terms.value = details->value;
    record.terms.revision = details->revision;
    record.terms.ttl = details->ttl;
    record.terms.min_hold = details->min_hold;
    record.terms.handle = details->handle;
    record.ends = details->ends == never ? Time{} : details->ends;
    record.stored = claim.stored();
    record.label = details->label;
    record.evicted = details->evicted;
  }
  return record;
}

}  // namespace baton::broker
