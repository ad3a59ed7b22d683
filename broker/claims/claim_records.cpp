#include "broker/claims/claim_records.h"

#include "broker/jobs/slots.h"

namespace baton::broker {

wire::Terms terms_of(const Claim& claim) {
  wire::Terms terms{
      .name = claim.entry->name, .owner = claim.owner, .shared = claim.kind.mode == Mode::shared};
  if (const ClaimDetails* details = claim.details.get()) {
    terms.ttl = details->ttl;
    terms.min_hold = details->min_hold;
    terms.handle = details->handle;
    terms.limit = details->limit;
    terms.value = details->value;
    terms.revision = details->revision;
    terms.job = details->job;
  }
  return terms;
}

// Release 0.1 has no field for slots. A hold in a session does without, since its client lists them. A
// detached one has no client and no owner, so its one slot goes in the owner's place, where release 0.1
// carries it along.
ClaimRecord record_of(const Claim& claim, wire::Revision revision) {
  ClaimRecord record{claim.key, claim.session, claim.id, terms_of(claim), claim.since, claim.token};
  const ClaimDetails* details = claim.details.get();
  if (details == nullptr) return record;
  record.ends = details->ends == group_never ? GroupTime{} : details->ends;
  record.stored = claim.stored();
  record.label = details->label;
  record.evicted = details->evicted;
  record.grace_ends = details->grace_ends;
  if (revision >= wire::Revision::release_0_2) {
    record.slots = details->slots;
  } else if (details->handle && !details->slots.empty()) {
    record.terms.owner = std::uint64_t{1} + number_of_slot(details->slots.front()).value_or(0);
  }
  return record;
}

wire::Slots slots_in(const ClaimRecord& record) {
  const wire::Terms& terms = record.terms;
  const bool is_in_owner =
      record.slots.empty() && terms.handle && terms.owner != 0 && terms.owner <= terms.limit;
  return is_in_owner ? wire::Slots{std::to_string(terms.owner - 1)} : record.slots;
}

}  // namespace baton::broker
