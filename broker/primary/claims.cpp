#include "broker/primary/claims.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.h"
#include "common/validate.h"

namespace baton::broker {
namespace {

Commit commit_for(const Claim& claim, Commit otherwise = Commit::plain) {
  return claim.stored() ? Commit::stored : otherwise;
}

bool is_surely_held(const Entry* entry) {
  return entry != nullptr && entry->first_holder != nullptr && !entry->first_holder->inherited;
}

}  // namespace

void Claims::apply(Session& session, const wire::Acquire& request) {
  last_arrival_ = std::max(context_.now, last_arrival_ + Duration(1));
  this->request(session, request, last_arrival_);
}

void Claims::apply(Session& session, const wire::Release& request) {
  release(session, request.call, find(session, request.id), false);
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

Claims::Refusal Claims::refusal_of(const Session& session, wire::Id id, const wire::Terms& terms) const {
  using enum wire::Code;
  if (std::string problem = problem_with_terms(terms); !problem.empty()) return {invalid, std::move(problem)};
  if (session.claims.contains(id) || (terms.handle && by_handle_.contains(terms.handle))) {
    return {invalid, "this id or handle is in use: give each acquire a new one"};
  }
  if (session.claims.size() >= limits::claims_per_session) {
    return {limit,
            fmt::format("a session may have {} holds and waits: release some", limits::claims_per_session)};
  }
  if (table_.holds() + table_.waits() >= context_.limits.claims) {
    return {limit, fmt::format("the broker has its limit of {} holds and waits", context_.limits.claims)};
  }
  if ((terms.handle || terms.min_hold != Duration{}) && !context_.journal.store_failure().empty()) {
    return {storage, context_.journal.store_failure()};
  }
  return {};
}

void Claims::request(Session& session, const wire::Acquire& request, Time arrival) {
  if (session.record.evicted) return;
  if (auto [code, text] = refusal_of(session, request.id, request.terms); code != wire::Code::ok) {
    return sessions_.send(session, Commit::plain, wire::Denied{request.id, code, std::move(text)});
  }
  Claim& claim = create(session, request.id, request.terms);
  claim.since = arrival;
  claim.once = request.once;
  const std::string& name = request.terms.name;
  const bool decidable = can_grant() && session.standing == Standing::waiting;
  if (decidable && table_.try_hold(claim, name)) return grant(session, claim);
  if (request.once && (decidable || is_surely_held(table_.find(name)))) {
    destroy(claim);
    return sessions_.send(session, Commit::plain, wire::Denied{request.id, wire::Code::busy});
  }
  enqueue(session, claim, name);
}

void Claims::enqueue(Session& session, Claim& claim, const std::string& name) {
  claim.standing = session.standing;
  table_.enqueue(claim, name);
  journal(claim);
  if (claim.once) {
    unanswered_tries_.emplace_back(session.id(), claim.id);
    return;
  }
  session.unannounced_waits.push_back(claim.id);
  session.announce_at = std::min(session.announce_at, context_.now + reply_delay);
  sessions_.touch(session);
}

void Claims::announce_waits(Session& session) {
  session.announce_at = never;
  for (auto& ids = session.unannounced_waits; !ids.empty(); ids.pop_front()) {
    const Claim* wait = find(session, ids.front());
    if (wait == nullptr || wait->holding()) continue;
    if (const Time due = wait->since + reply_delay; due > context_.now) {
      session.announce_at = due;
      return;
    }
    const auto rank = std::max<Duration::rep>(wait->since.time_since_epoch().count(), 1);
    sessions_.send(session, Commit::plain, wire::Queued{wait->id, static_cast<std::uint64_t>(rank)});
  }
}

void Claims::advance() {
  while (deadline() <= context_.now) {
    Claim& hold = *by_end_.begin()->second;
    if (Session* session = sessions_.find(hold.session)) {
      sessions_.send(*session, Commit::plain, wire::Lost{hold.id});
    }
    context_.output.say(Severity::debug,
                        fmt::format("time is up for token {} on {}", hold.token, quoted(*hold.entry->name)));
    // A deposed primary must not give away the lock of a holder that renewed with its successor.
    end(hold, Commit::mirrored);
  }
  while (can_grant()) {
    Claim* next = table_.grant_next();
    if (next == nullptr) return answer_tries();
    grant(*sessions_.find(next->session), *next);
  }
}

Time Claims::deadline() const {
  return recovering_ || by_end_.empty() ? never : by_end_.begin()->first.first;
}

void Claims::answer_tries() {
  if (unanswered_tries_.empty()) return;
  for (const auto& [session_id, id] : std::exchange(unanswered_tries_, {})) {
    Session* session = sessions_.find(session_id);
    Claim* claim = session == nullptr ? nullptr : find(*session, id);
    if (claim == nullptr || claim->holding() || !claim->once) continue;
    retire(*claim, Commit::plain);
    sessions_.send(*session, Commit::plain, wire::Denied{id, wire::Code::busy});
  }
  advance();
}

void Claims::grant(Session& session, Claim& claim) {
  claim.token = tokens_.next();
  start_hold(session, claim.id, claim);
}

void Claims::start_hold(Session& session, wire::Id id, Claim& claim) {
  claim.since = context_.now;
  if (claim.details && claim.details->ttl != Duration{}) set_end(claim, context_.now + claim.details->ttl);
  if (claim.stored()) {
    claim.details->label = session.record.label;
    if (claim.details->handle) detach(claim);
  }
  journal(claim);
  sessions_.send(session, commit_for(claim),
                 wire::Granted{id, claim.token, session.stamp, context_.now - session.heard});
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
  unused ? retire(*claim, commit) : end(*claim, commit);
  if (call != 0) sessions_.send(session, commit, wire::Done{call});
}

void Claims::set_standing(Session& session, Standing standing) {
  if (std::exchange(session.standing, standing) == standing) return;
  for (auto& [id, claim] : session.claims) {
    if (!claim.holding()) table_.set_standing(claim, standing);
  }
}

void Claims::end_waits(Session& session) {
  for (auto it = session.claims.begin(); it != session.claims.end();) {
    if (Claim& claim = (it++)->second; !claim.holding()) retire(claim, Commit::plain);
  }
}

void Claims::end_all(Session& session) {
  while (!session.claims.empty()) end(session.claims.begin()->second, Commit::plain);
}

void Claims::stop_renewals(Claim& detached) {
  detached.details->evicted = true;
  journal(detached);
}

Claim& Claims::create(ClaimMap& owner, std::uint64_t slot, const wire::Terms& terms) {
  Claim& claim = spare_claims_.insert(owner, slot)->second;
  if (terms.ttl != Duration{} || terms.min_hold != Duration{}) {
    claim.details = std::make_unique<ClaimDetails>(ClaimDetails{terms.ttl, terms.min_hold, terms.handle});
  }
  if (terms.handle) by_handle_[terms.handle] = &claim;
  return claim;
}

Claim& Claims::create(Session& session, wire::Id id, const wire::Terms& terms) {
  Claim& claim = create(session.claims, id, terms);
  claim.key = ++last_key_;
  claim.session = session.id();
  claim.id = id;
  return claim;
}

Claim* Claims::find(Session& session, wire::Id id) {
  const auto found = session.claims.find(id);
  return found == session.claims.end() ? nullptr : &found->second;
}

Claim* Claims::find(const Secret& handle) {
  const auto found = by_handle_.find(handle);
  return found == by_handle_.end() ? nullptr : found->second;
}

void Claims::set_end(Claim& hold, Time ends) {
  if (!hold.details) hold.details = std::make_unique<ClaimDetails>();
  by_end_.erase({hold.details->ends, hold.key});
  hold.details->ends = ends;
  if (ends != never) by_end_.emplace(std::pair(ends, hold.key), &hold);
}

void Claims::detach(Claim& hold) {
  if (hold.session == 0) return;
  auto node = sessions_.find(std::exchange(hold.session, 0))->claims.extract(hold.id);
  node.key() = hold.key;
  sessionless_.insert(std::move(node));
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
  table_.remove(claim);
  const std::uint64_t slot = claim.session == 0 ? claim.key : claim.id;
  spare_claims_.keep(
      (claim.session == 0 ? sessionless_ : sessions_.find(claim.session)->claims).extract(slot));
}

void Claims::journal(const Claim& claim) {
  if (claim.stored() || context_.journal.is_mirrored()) context_.journal.append(record_of(claim));
}

ClaimRecord record_of(const Claim& claim) {
  ClaimRecord record{claim.key, claim.session, claim.id, {*claim.entry->name}, claim.since, claim.token};
  if (const ClaimDetails* details = claim.details.get()) {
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
