#include "broker/http/claim_view.h"

#include "broker/claims/listing.h"
#include "broker/http/outlook.h"
#include "broker/http/wall_time.h"

namespace baton::broker::http {
namespace {

constexpr std::size_t value_bytes_shown = 128;
constexpr std::size_t slots_shown = 16;

// The page takes zero to mean no end, so what is overdue has a moment left.
Duration time_until(GroupTime end, GroupTime now) {
  return end == group_never ? Duration{} : std::max<Duration>(end - now, std::chrono::milliseconds(1));
}

void shorten(wire::ClaimRow& row) {
  if (row.value.size() > value_bytes_shown) row.value.replace(value_bytes_shown, SIZE_MAX, "…");
  if (row.job->slots.size() > slots_shown) {
    row.job.edit().slots.resize(slots_shown);
    row.job.edit().slots.emplace_back("…");
  }
}

void describe_hold(const Claim& hold, const Primary& primary, GroupTime now, ClaimView& view) {
  const Outlook outlook = outlook_of(hold, primary.sessions(), now);
  view.row.trouble = outlook.trouble;
  view.granted_at = wall_time() - view.row.age;
  view.waited = hold.waited;
  view.is_over = outlook.is_over;
  view.ends_in = time_until(outlook.ends, now);
  view.ends_with_minimum = outlook.ends_with_minimum;
  view.has_handle = hold.details && hold.details->handle;
  if (hold.session == 0) return;
  view.owner = hold.owner;
  const Session& session = primary.sessions().at(hold.session);
  view.row.away = !session.route();
  if (outlook.trouble) view.lease_left = time_until(session.lease.ends(), now);
  if (const Claim* wait = primary.claims().nesting().wait_under(hold))
    view.waits_for_nested = wait->entry->name;
}

void describe_wait(const Claim& wait, const Primary& primary, ClaimView& view) {
  if (wait.standing == Standing::sleeping) {
    view.condition = wait.details->condition;
    view.row.away = !primary.sessions().at(wait.session).route();
    return;
  }
  if (const Entry* other = other_name_needed(wait, primary.claims().pauses())) view.waits_for = other->name;
  view.row.cycle = primary.claims().nesting().cycle_of(wait);
}

}  // namespace

ClaimView view_of(const Claim& claim, const Primary& primary, GroupTime now) {
  ClaimView view{.row = row_of(claim, primary.sessions(), now)};
  shorten(view.row);
  claim.holding() ? describe_hold(claim, primary, now, view) : describe_wait(claim, primary, view);
  return view;
}

}  // namespace baton::broker::http
