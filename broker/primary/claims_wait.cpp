// A claim from its arrival to its grant.
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "broker/primary/claims.h"
#include "broker/table/deadlock.h"
#include "common/text.h"
#include "common/validate.h"

namespace baton::broker {
namespace {

using namespace std::chrono_literals;

// Few waits last this long, so the search stays off the path of ordinary contention.
constexpr Duration deadlock_search_delay = 250ms;

// The steps of a cycle that its error spells out.
constexpr std::size_t longest_cycle_named = 100;

bool is_surely_full(const Entry* entry, Kind kind) {
  return entry != nullptr && !has_room(*entry, kind) && !entry->first_holder->inherited;
}

}  // namespace

void Claims::apply(Session& session, const wire::Acquire& request) {
  this->request(session, request, next_arrival());
}

// Only a wait uses one up, or over a million grants a second would push arrivals ever further into the
// future.
Time Claims::next_arrival() const { return std::max(context_.now, last_arrival_ + Duration(1)); }

Claims::Refusal Claims::refusal_of(const Session& session, const wire::Acquire& request) const {
  using enum wire::Code;
  const wire::Terms& terms = request.terms;
  if (std::string problem = problem_with_terms(terms, request.also); !problem.empty())
    return {invalid, std::move(problem)};
  for (std::size_t part = 0; part <= request.also.size(); ++part) {
    if (find(session, request.id + part) != nullptr || (terms.handle && by_handle_.contains(terms.handle))) {
      return {invalid, "this id or handle is in use: give each acquire a new one"};
    }
    // A stale mirror may be wrong about it. If not, the table keeps the two kinds apart.
    const Entry* entry = recovering_ || (terms.limit == 0 && !has_had_semaphores_)
                             ? nullptr
                             : table_.find(name_of(request, part));
    const Claim* user = entry == nullptr      ? nullptr
                        : entry->holders != 0 ? entry->first_holder
                                              : first_wait(*entry);
    if (user != nullptr && user->kind.limit != terms.limit) {
      return {invalid, limit_mismatch(entry->name, user->kind.limit, terms.limit)};
    }
  }
  const std::size_t names = 1 + request.also.size();
  if (std::string passed =
          limit_passed_by(session.claims.size() + names, table_.holds() + table_.waits() + names);
      !passed.empty())
    return {limit, std::move(passed)};
  if (std::string passed = limit_passed_by(std::max(terms.ttl, terms.min_hold)); !passed.empty())
    return {limit, std::move(passed)};
  if ((terms.handle || terms.min_hold != Duration{}) && !context_.journal.store_failure().empty()) {
    return {storage, context_.journal.store_failure()};
  }
  return {};
}

std::string Claims::limit_passed_by(std::size_t in_session, std::size_t in_all) const {
  const Limits& most = context_.limits;
  if (in_session > most.claims_per_session) {
    return fmt::format(
        "a session may have {} holds and waits: release some, or raise --max-holds-and-waits-per-session",
        most.claims_per_session);
  }
  if (in_all <= most.claims) return {};
  return fmt::format("the broker may have {} holds and waits: release some, or raise --max-holds-and-waits",
                     most.claims);
}

std::string Claims::limit_passed_by(Duration ttl) const {
  if (ttl <= context_.limits.ttl) return {};
  return fmt::format(
      "a TTL or minimum hold of {} is above this broker's cap of {}: lower it, or raise --max-ttl",
      format_duration(ttl), format_duration(context_.limits.ttl));
}

bool Claims::admit(Session& session, const wire::Acquire& request) {
  if (session.record.evicted) return false;
  auto [code, text] = refusal_of(session, request);
  if (code != wire::Code::ok)
    sessions_.send(session, Commit::plain, wire::Denied{request.id, code, std::move(text)});
  return code == wire::Code::ok;
}

void Claims::request(Session& session, const wire::Acquire& request, Time arrival) {
  if (!admit(session, request)) return;
  Claim& claim = create(session, request.id, request.terms);
  const std::string& name = request.terms.name;
  const bool decidable = can_grant() && session.standing == Standing::waiting && request.also.empty();
  if (decidable && table_.try_hold(claim, name)) {
    context_.tally.granted_at_once();
    return grant(session, claim);
  }
  if (request.once && (decidable || is_surely_full(table_.find(name), claim.kind))) {
    destroy(claim);
    context_.tally.refused_as_busy();
    return sessions_.send(session, Commit::plain, wire::Denied{request.id, wire::Code::busy});
  }
  for (std::size_t index = 0; index <= request.also.size(); ++index) {
    Claim& part = index == 0 ? claim : create(session, request.id + index, request.terms);
    std::swap(part.sibling, claim.sibling);
    part.since = arrival;
    part.once = request.once;
    part.standing = session.standing;
    enqueue(&session, part, name_of(request, index));
    journal(part);
  }
  if (request.once) {
    unanswered_tries_.emplace_back(session.id(), claim.id);
  } else {
    announce_later(session, claim);
  }
}

void Claims::enqueue(Session* session, Claim& wait, const std::string& name) {
  if (session != nullptr) session->waits.add(wait);
  last_arrival_ = std::max(last_arrival_, wait.since);
  table_.enqueue(wait, name);
}

void Claims::announce_later(Session& session, const Claim& wait) {
  session.unannounced_waits.push_back(wait.id);
  session.announce_at = std::min(session.announce_at, context_.now + reply_delay);
  sessions_.touch(session);
}

// A wait that timed out in a recovery met an outage and not a busy lock, so its client is told which it is.
void Claims::set_recovering(bool recovering) {
  if (std::exchange(recovering_, recovering) == recovering || recovering) return;
  for (const auto& [id, session] : sessions_.all()) {
    for (const Claim* wait : session.waits.all()) {
      if (!wait->once && !wait->inherited && wait->standing != Standing::sleeping)
        announce_later(*sessions_.find(id), *wait);
    }
  }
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
    sessions_.send(session, Commit::plain,
                   wire::Queued{wait->id, rank_of(wait->since, context_.group),
                                recovering_ && wait->entry->first_holder == nullptr});
    suspect_deadlock();
  }
}

void Claims::set_standing(Session& session, Standing standing) {
  if (std::exchange(session.standing, standing) == standing) return;
  for (Claim* wait : session.waits.all()) {
    if (wait->standing == Standing::sleeping) continue;
    table_.set_standing(*wait, standing, wait->since);
    if (standing == Standing::waiting) suspect_deadlock();
  }
}

void Claims::end_waits(Session& session) {
  while (!session.waits.all().empty()) retire(*session.waits.all().back(), Commit::plain);
}

// Returns the id that its client knows it by.
wire::Id Claims::withdraw(Claim& wait) {
  wire::Id first = wait.id;
  while (wait.sibling != &wait) {
    first = std::min(first, wait.sibling->id);
    retire(*wait.sibling, Commit::plain);
  }
  retire(wait, Commit::plain);
  return first;
}

void Claims::answer_tries() {
  for (const auto& [session_id, id] : std::exchange(unanswered_tries_, {})) {
    Session* session = sessions_.find(session_id);
    Claim* claim = session == nullptr ? nullptr : find(*session, id);
    if (claim == nullptr || claim->holding() || !claim->once) continue;
    context_.tally.refused_as_busy();
    sessions_.send(*session, Commit::plain, wire::Denied{withdraw(*claim), wire::Code::busy});
  }
}

// A cycle closes with a new wait, or a grant to an owner that has several. A search reads every wait, so the
// more there are, the rarer it is.
void Claims::suspect_deadlock() {
  const Duration delay =
      std::clamp<Duration>(5us * table_.waits(), deadlock_search_delay, 3 * deadlock_search_delay);
  search_deadlocks_at_ = std::min(search_deadlocks_at_, context_.now + delay);
}

void Claims::break_deadlocks() {
  search_deadlocks_at_ = never;
  const auto who = [this](const Claim& claim) { return quoted(sessions_.at(claim.session).record.label); };
  std::vector<std::tuple<wire::SessionId, wire::Id, std::string>> victims;
  for (const Cycle& cycle : find_deadlocks(table_)) {
    std::string text = "deadlock: " + who(*cycle.front().wait);
    for (const auto& [wait, hold] : std::span(cycle).first(std::min(cycle.size(), longest_cycle_named))) {
      const bool direct = hold->entry == wait->entry;
      text += fmt::format("{} waits for {}{}, held by {}", wait == cycle.front().wait ? "" : ", which",
                          quoted(wait->entry->name),
                          direct ? "" : " behind a wait for " + quoted(hold->entry->name), who(*hold));
    }
    if (cycle.size() > longest_cycle_named)
      text += fmt::format(", and so on through {} owners", cycle.size());
    victims.emplace_back(cycle.front().wait->session, cycle.front().wait->id, std::move(text));
  }
  for (auto& [session_id, id, text] : victims) {
    context_.output.say_of_client(Severity::warning, text);
    Session& session = *sessions_.find(session_id);
    context_.tally.note(Incident::deadlock, context_.now, session.record.label,
                        find(session, id)->entry->name, text);
    text += ". Release what you hold, and take locks in one order, or all at once";
    sessions_.send(session, Commit::plain,
                   wire::Denied{withdraw(*find(session, id)), wire::Code::deadlock, std::move(text)});
  }
}

}  // namespace baton::broker
