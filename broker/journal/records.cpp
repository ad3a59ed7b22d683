#include "broker/journal/records.h"

#include "common/base/overloaded.h"

namespace baton::broker {

bool belongs_in_store(const Change& change) {
  return std::visit(Overloaded{[](const ClaimRecord& claim) { return claim.stored; },
                               [](const ClaimEnded& claim) { return claim.stored; },
                               [](const Barrier&) { return false; }, [](const auto&) { return true; }},
                    change);
}

void Ledger::apply(Change change) {
  std::visit(Overloaded{[this](GroupRecord& record) { group = record; },
                        [this](SessionRecord& record) { sessions[record.id] = std::move(record); },
                        [this](SessionEnded& ended) { sessions.erase(ended.id); },
                        [this](ClaimRecord& record) { claims[record.key] = std::move(record); },
                        [this](ClaimEnded& ended) { claims.erase(ended.key); },
                        [this](FactRecord& record) { facts[record.key] = std::move(record); },
                        [this](FactEnded& ended) { facts.erase(ended.key); }, [](Barrier&) {}},
             change);
}

}  // namespace baton::broker
