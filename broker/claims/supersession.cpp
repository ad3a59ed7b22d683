#include "broker/claims/supersession.h"

#include <fmt/core.h>

#include "broker/claims/listing.h"
#include "common/base/text.h"

namespace baton::broker {
namespace {

std::vector<Claim*> claims_in(const std::map<std::uint64_t, Claim*>& by_key) {
  std::vector<Claim*> claims;
  claims.reserve(by_key.size());
  for (const auto& [key, claim] : by_key) claims.push_back(claim);
  return claims;
}

}  // namespace

// The newest stays, and keeps the field alive while the others leave it.
void Supersession::decide(const Contenders::Field& field, GroupTime now) {
  if (field.waits.empty()) return;
  const std::vector<Claim*> waits = claims_in(field.waits);
  const Claim& newest = **std::ranges::max_element(
      waits, {}, [](const Claim* wait) { return std::pair(wait->since, wait->key); });
  for (Claim* wait : waits) {
    if (wait != &newest) supersede(*wait, newest, now);
  }
  // A pause takes nothing from a holder. The field is decided again when it ends, and when an inherited wait
  // is listed, whose other names are unknown until then.
  if (newest.job()->newest == wire::Newest::preempt && !newest.inherited && pauses_.over(newest) == nullptr)
    preemptors_.push_back({newest.entry->name, newest.key, newest.since});
}

void Supersession::preempt_for(const Preemptor& newest) {
  const Contenders::Field* field = contenders_.find(newest.name);
  if (field == nullptr || !(field->waits.contains(newest.key) || field->holds.contains(newest.key))) return;
  // A newer try may have got ahead of it.
  for (Claim* hold : claims_in(field->holds)) {
    if (hold->details->arrived < newest.arrived) preempt(*hold);
  }
}

void Supersession::supersede(Claim& wait, const Claim& newest, GroupTime now) {
  facts_.dismiss(sessions_.at(wait.session), wait, /*revoked=*/false, now);
  const std::string why = fmt::format("the wait for {} was superseded by a newer one, from {}",
                                      quoted(wait.entry->name), quoted(label_of(newest, sessions_)));
  endings_.refuse(wait, {0, wire::Code::superseded, why}, now, Commit::stored);
}

// The hold passes on only when it is released or runs out, so its holder has time to stop.
void Supersession::preempt(Claim& hold) {
  hold.details->preempted = true;
  contenders_.forget(hold);
  if (hold.ending) return;
  if (Session* holder = sessions_.find(hold.session))
    return sessions_.send(*holder, Commit::stored, wire::Preempted{hold.id});  // It must not pass its grant.
  store_.stop_renewals(hold);
}

}  // namespace baton::broker
