#pragma once

#include "broker/journal/journal.h"
#include "common/base/invariant.h"

namespace baton::broker {

// The group's own record during one epoch. Every change to it is journalled.
class GroupState {
 public:
  GroupState(Journal& journal, const GroupRecord& opening) : journal_(journal), record_(opening) {}

  [[nodiscard]] const GroupRecord& record() const { return record_; }
  [[nodiscard]] wire::Epoch epoch() const { return record_.epoch; }

  void raise_ceiling(wire::Token ceiling) {
    BATON_INVARIANT(ceiling > record_.ceiling);
    record_.ceiling = ceiling;
    journal_.append(record_);
  }

  void raise_revision(wire::Revision revision) {
    BATON_INVARIANT(revision > record_.revision);
    record_.revision = revision;
    journal_.append(record_);
  }

  void mark_mirrors_complete() {
    BATON_INVARIANT(journal_.is_sync());
    record_.mirrors_are_complete = true;
    journal_.append(record_);
  }

 private:
  Journal& journal_;
  GroupRecord record_;
};

}  // namespace baton::broker
