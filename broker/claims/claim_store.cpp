#include "broker/claims/claim_store.h"

namespace baton::broker {

ClaimRecord record_of(const Claim& claim) {
  ClaimRecord record{claim.key, claim.session, claim.id, {claim.entry->name}, claim.since, claim.token};
  record.terms.owner = claim.owner;
  put_kind(claim.kind, record.terms);
  if (const ClaimDetails* details = claim.details.get()) {
    record.terms.value = details->value;
    record.terms.revision = details->revision;
    record.terms.ttl = details->ttl;
    record.terms.min_hold = details->min_hold;
    record.terms.handle = details->handle;
    record.ends = details->ends == group_never ? GroupTime{} : details->ends;
    record.stored = claim.stored();
    record.label = details->label;
    record.evicted = details->evicted;
  }
  return record;
}

Claim& ClaimStore::create(Session& session, wire::Id id, const wire::Terms& terms) {
  return add(&session, id, ++last_key_, terms);
}

Claim& ClaimStore::recreate(Session* session, const ClaimRecord& record) {
  BATON_INVARIANT(record.key <= last_key_);
  Claim& claim = add(session, record.id, record.key, record.terms);
  claim.token = record.token;
  claim.since = record.since;
  if (record.stored) {
    claim.detailed().label = record.label;
    claim.details->evicted = record.evicted;
  }
  return claim;
}

Claim& ClaimStore::add(Session* session, wire::Id id, std::uint64_t key, const wire::Terms& terms) {
  std::unique_ptr<Claim> created = spare_claims_.take();
  Claim& claim = *created;
  claim.key = key;
  claim.session = session != nullptr ? session->id() : 0;
  claim.id = id;
  claim.owner = terms.owner;
  claim.kind = kind_of(terms);
  has_had_permits_ = has_had_permits_ || claim.kind.mode == Mode::permit;
  if (terms.ttl != Duration{} || terms.min_hold != Duration{} || !terms.value.empty() ||
      terms.revision != wire::Revision{}) {
    claim.detailed() = {.ttl = terms.ttl,
                        .min_hold = terms.min_hold,
                        .handle = terms.handle,
                        .revision = terms.revision,
                        .value = terms.value};
  }
  if (terms.handle) by_handle_[terms.handle] = &claim;
  if (session == nullptr) return sessionless_.insert(std::move(created));
  ++session->key_usage().used.claims;
  return session->claims.insert(std::move(created));
}

Claim* ClaimStore::find(const Secret& handle) const {
  const auto found = by_handle_.find(handle);
  return found == by_handle_.end() ? nullptr : found->second;
}

void ClaimStore::set_end(Claim& hold, GroupTime ends) {
  if (hold.ends() == ends) return;
  by_end_.erase({hold.ends(), hold.key});
  hold.detailed().ends = ends;
  if (ends != group_never) by_end_.emplace(std::pair(ends, hold.key), &hold);
}

std::unique_ptr<Claim> ClaimStore::extract(Claim& claim) {
  if (claim.session == 0) return sessionless_.extract(claim);
  Session& session = sessions_.at(claim.session);
  --session.key_usage().used.claims;
  return session.claims.extract(claim);
}

void ClaimStore::detach(Claim& hold) {
  BATON_INVARIANT(hold.holding());
  if (hold.session != 0 && hold.stored()) {
    KeyUsage& usage = sessions_.at(hold.session).key_usage();
    ++usage.used.claims;
    usage_of_detached_[hold.key] = &usage;
  }
  std::unique_ptr<Claim> detached = extract(hold);
  hold.session = 0;
  sessionless_.insert(std::move(detached));
}

void ClaimStore::disown(Claim& hold) {
  detach(hold);
  forget_handle(hold);
}

void ClaimStore::forget_handle(Claim& claim) {
  if (claim.details && claim.details->handle) by_handle_.erase(std::exchange(claim.details->handle, {}));
}

void ClaimStore::save(const Claim& claim) {
  if (claim.holding()) watches_.holders_changed(claim.entry->name);
  if (claim.stored() || journal_.is_mirrored()) journal_.append(record_of(claim));
}

void ClaimStore::save_end(const Claim& claim) {
  if (claim.stored() || journal_.is_mirrored()) journal_.append(ClaimEnded{claim.key, claim.stored()});
}

void ClaimStore::discard(Claim& claim) {
  BATON_INVARIANT(claim.ends() == group_never);
  forget_handle(claim);
  if (claim.holding()) watches_.holders_changed(claim.entry->name);
  if (claim.session == 0) {
    if (const auto usage = usage_of_detached_.extract(claim.key)) --usage.mapped()->used.claims;
  }
  table_.remove(claim);
  std::unique_ptr<Claim> spare = extract(claim);
  std::destroy_at(&claim);
  new (&claim) Claim;  // `Claim()` would first zero all its bytes, which costs time.
  spare_claims_.keep(std::move(spare));
}

}  // namespace baton::broker
