#include "broker/claims/listing.h"

#include <algorithm>

namespace baton::broker {
namespace {

constexpr std::size_t claims_per_page = 2000;
constexpr int arrival_bits = 56;

// A pool that is redefined keeps its holders, though it would not admit them together now.
bool displaces(const Claim& newer, const Claim& older) {
  if (!conflicts(newer.kind, older.kind)) return false;
  const auto has_slots = [](const Claim& hold) { return hold.details && !hold.details->slots.empty(); };
  return !has_slots(newer) || !has_slots(older) ||
         std::ranges::find_first_of(newer.details->slots, older.details->slots) != newer.details->slots.end();
}

// A cursor is never 0, since no priority is as high as 128.
std::uint64_t cursor_of(Place place) {
  return static_cast<std::uint64_t>(place.deference - INT8_MIN) << arrival_bits |
         static_cast<std::uint64_t>(place.arrival.time_since_epoch().count());
}

Place place_of(std::uint64_t cursor) {
  const auto arrival = static_cast<Duration::rep>(cursor % (std::uint64_t{1} << arrival_bits));
  return {static_cast<std::int8_t>(static_cast<int>(cursor >> arrival_bits) + INT8_MIN),
          GroupTime(Duration(arrival))};
}

}  // namespace

std::string_view label_of(const Claim& claim, const Sessions& sessions) {
  if (claim.job() != nullptr && !claim.job()->label.empty()) return claim.job()->label;
  if (claim.session != 0) return sessions.at(claim.session).record().label;
  return claim.details ? std::string_view(claim.details->label) : std::string_view();
}

wire::ClaimRow row_of(const Claim& claim, const Sessions& sessions, GroupTime now) {
  wire::ClaimRow row{.label = std::string(label_of(claim, sessions)),
                     .session = claim.session,
                     .age = std::max(now - claim.since, Duration{}),
                     .token = claim.token,
                     .away = !claim.holding() && claim.standing != Standing::waiting,
                     .shared = claim.kind.mode == Mode::shared,
                     .limit = claim.kind.limit};
  if (const ClaimDetails* details = claim.details.get()) {
    row.value = details->value;
    if (details->job || !details->slots.empty())
      row.job = wire::JobRow{*details->job, details->slots, details->preempted};
  }
  if (claim.ends() != group_never) row.ttl_left = std::max(claim.ends() - now, Duration(1));
  return row;
}

Duration time_to_pass_on(const Claim& hold, const Sessions& sessions, GroupTime now) {
  GroupTime ends = hold.ends();
  if (hold.session != 0) {
    const Session& session = sessions.at(hold.session);
    const GroupTime lease_ends = session.phase() == Phase::closed ? now : session.lease.ends();
    ends = std::min(ends, hold.revoked() ? std::max(lease_ends, hold.details->grace_ends) : lease_ends);
  }
  if (hold.details) ends = std::max(ends, hold.since + hold.details->min_hold);
  return std::max(ends - now, Duration(1));
}

wire::Boxed<wire::Trouble> trouble_of(const Claim& claim, const Sessions& sessions, GroupTime now) {
  if (!claim.holding()) return {};
  wire::Trouble trouble{
      .revoked = claim.revoked(),
      .evicted = !claim.revoked() && claim.details && claim.details->evicted && !claim.details->preempted};
  if (claim.session != 0) {
    const Session& session = sessions.at(claim.session);
    const Duration timeout = session.record().timeout;
    trouble.evicted = session.is_evicted();
    trouble.disconnected = !session.route();
    // A client beats four times in its timeout.
    if (session.route() && now - session.clock.heard() > timeout / 2)
      trouble.silent = now - session.clock.heard();
  }
  if (!trouble.revoked && !trouble.evicted && !trouble.disconnected && trouble.silent == Duration{})
    return {};
  trouble.passes_on = time_to_pass_on(claim, sessions, now);
  return trouble;
}

std::uint64_t walk_page(const LockTable& table, std::uint64_t cursor,
                        const std::function<void(const Entry&)>& visit) {
  std::size_t seen = 0;
  for (; cursor < LockTable::slice_count && seen < claims_per_page; ++cursor) {
    table.for_each_entry(cursor, [&](const Entry& entry) {
      seen += std::max<std::size_t>(1, entry.units + (entry.waiters ? entry.waiters->queue.size() : 0));
      visit(entry);
    });
  }
  return cursor < LockTable::slice_count ? cursor : 0;
}

// Two holders can stand after a recovery if one's list was slow. The greater token shows which is over.
bool is_held_by(const LockTable& table, const std::string& name, wire::Token token) {
  const Entry* entry = table.find(name);
  if (entry == nullptr) return false;
  const std::vector<Claim*> holders = holders_of(*entry);
  const auto hold =
      std::find_if(holders.begin(), holders.end(), [token](const Claim* one) { return one->token == token; });
  return hold != holders.end() && !(*hold)->ending &&
         std::none_of(holders.begin(), holders.end(),
                      [&](const Claim* other) { return other->token > token && displaces(*other, **hold); });
}

wire::Listing list_locks(const LockTable& table, const Sessions& sessions, const Nesting& nesting,
                         const wire::List& query, GroupTime now) {
  wire::Listing page{.call = query.call};
  const bool is_sequel = query.exact && query.cursor != 0;
  const Place from = is_sequel ? place_of(query.cursor) : Place{};
  const auto add = [&](const Entry& entry) {
    if (!entry.name.starts_with(query.prefix)) return;
    wire::LockRow row{entry.name};
    std::vector<Claim*> claims = is_sequel ? std::vector<Claim*>{} : holders_of(entry);
    if (const auto next = append_waits(entry, from, claims_per_page, claims)) row.more = cursor_of(*next);
    row.claims.reserve(claims.size());
    for (const Claim* claim : claims) {
      if (claim->ending) continue;
      row.claims.emplace_back(row_of(*claim, sessions, now)).cycle = nesting.cycle_of(*claim);
      row.claims.back().trouble = trouble_of(*claim, sessions, now);
    }
    if (!row.claims.empty()) page.locks.push_back(std::move(row));
  };
  if (query.exact) {
    if (const Entry* entry = table.find(query.prefix)) add(*entry);
    return page;
  }
  page.cursor = walk_page(table, query.cursor, add);
  return page;
}

}  // namespace baton::broker
