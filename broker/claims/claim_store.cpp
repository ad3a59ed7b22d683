#include "broker/claims/claim_store.h"

#include "broker/claims/claim_records.h"

namespace baton::broker {

Claim& ClaimStore::create(Session& session, wire::Id id, const wire::Terms& terms, const std::string& name) {
  return add(&session, id, ++last_key_, terms, name);
}

Claim& ClaimStore::recreate(Session* session, const ClaimRecord& record) {
  BATON_INVARIANT(record.key <= last_key_);
  Claim& claim = add(session, record.id, record.key, record.terms, record.terms.name);
  claim.token = record.token;
  claim.since = record.since;
  // A hold's arrival is not recorded. Its grant will do, since a newer wait before that would have ended it.
  if (claim.details) claim.details->arrived = record.since;
  if (record.stored) {
    claim.detailed().label = record.label;
    claim.details->evicted = record.evicted;
    claim.details->grace_ends = record.grace_ends;
  }
  return claim;
}

Claim& ClaimStore::add(Session* session, wire::Id id, std::uint64_t key, const wire::Terms& terms,
                       const std::string& name) {
  std::unique_ptr<Claim> created = spare_claims_.take();
  Claim& claim = *created;
  claim.key = key;
  claim.id = id;
  claim.owner = terms.owner;
  claim.kind = kind_of(terms, 0);
  if (is_counted(claim.kind)) {
    claim.kind = kind_of(terms, definitions_.pool_size(name));
    has_had_permits_ = true;
  }
  if (terms.ttl != Duration{} || terms.min_hold != Duration{} || !terms.value.empty() || terms.limit != 0 ||
      terms.revision != wire::Revision{}) {
    claim.detailed() = {.ttl = terms.ttl,
                        .min_hold = terms.min_hold,
                        .handle = terms.handle,
                        .revision = terms.revision,
                        .limit = terms.limit,
                        .value = terms.value,
                        .job = terms.job};
    claim.priority = static_cast<std::int8_t>(terms.job->priority);
  }
  if (terms.handle) by_handle_[terms.handle] = &claim;
  weight_ += claim.kind.units;
  return insert(session, std::move(created));
}

Claim& ClaimStore::insert(Session* session, std::unique_ptr<Claim> claim) {
  claim->session = session != nullptr ? session->id() : 0;
  if (session == nullptr) return sessionless_.insert(std::move(claim));
  session->key_usage().used.claims += claim->kind.units;
  return session->claims.insert(std::move(claim));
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
  if (claim.session == 0) {
    if (const auto usage = usage_of_detached_.extract(claim.key))
      usage.mapped()->used.claims -= claim.kind.units;
    return sessionless_.extract(claim);
  }
  Session& session = sessions_.at(claim.session);
  session.key_usage().used.claims -= claim.kind.units;
  return session.claims.extract(claim);
}

void ClaimStore::detach(Claim& hold) {
  BATON_INVARIANT(hold.holding());
  if (hold.session == 0) return;
  KeyUsage& usage = sessions_.at(hold.session).key_usage();
  if (hold.stored()) hold.details->key_name = sessions_.at(hold.session).record().key;
  insert(nullptr, extract(hold));
  if (!hold.stored()) return;
  usage.used.claims += hold.kind.units;
  usage_of_detached_[hold.key] = &usage;
}

void ClaimStore::give_handle(Claim& hold, const Secret& handle) {
  hold.detailed().handle = handle;
  by_handle_[handle] = &hold;
}

void ClaimStore::adopt(Claim& hold, Session& session, wire::Id id) {
  BATON_INVARIANT(hold.holding() && hold.session == 0);
  forget_handle(hold);
  std::unique_ptr<Claim> adopted = extract(hold);
  hold.id = id;
  insert(&session, std::move(adopted));
}

void ClaimStore::stop_renewals(Claim& detached) {
  detached.details->evicted = true;
  save(detached);
}

void ClaimStore::disown(Claim& hold) {
  detach(hold);
  forget_handle(hold);
}

void ClaimStore::forget_handle(Claim& claim) {
  if (claim.details && claim.details->handle) by_handle_.erase(std::exchange(claim.details->handle, {}));
}

void ClaimStore::save(Claim& claim) {
  if (claim.details) index(claim);
  if (claim.holding()) watches_.holders_changed(claim.entry->name);
  if (claim.stored() || journal_.is_mirrored()) journal_.append(record_of(claim, group_.record().revision));
}

void ClaimStore::index(Claim& claim) {
  if (Contenders::contends(claim)) contenders_.note(claim);
  if (claim.holding() && is_counted(claim.kind) && claim.details->slots.empty()) slots_.note_lack(claim);
}

void ClaimStore::save_end(const Claim& claim) {
  if (claim.stored() || journal_.is_mirrored()) journal_.append(ClaimEnded{claim.key, claim.stored()});
}

void ClaimStore::discard(Claim& claim) {
  BATON_INVARIANT(claim.ends() == group_never);
  forget_handle(claim);
  if (claim.holding()) watches_.holders_changed(claim.entry->name);
  if (claim.details && claim.entry != nullptr) {
    if (Contenders::contends(claim)) contenders_.forget(claim);
    if (claim.holding() && is_counted(claim.kind)) slots_.release(claim);
  }
  weight_ -= claim.kind.units;
  table_.remove(claim);
  std::unique_ptr<Claim> spare = extract(claim);
  std::destroy_at(&claim);
  new (&claim) Claim;  // `Claim()` would first zero all its bytes, which costs time.
  spare_claims_.keep(std::move(spare));
}

}  // namespace baton::broker
