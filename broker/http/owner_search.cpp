#include "broker/http/owner_search.h"

#include "broker/http/claim_walk.h"

namespace baton::broker::http {

OwnerSearch::OwnerSearch(std::vector<LockView>& locks) {
  for (LockView& lock : locks) {
    for (ClaimView& hold : lock.holders.rows) {
      if (hold.owner != 0) wanted_[hold.row.session][hold.owner].push_back(&hold);
    }
  }
}

bool OwnerSearch::advance(const Sessions& sessions, Effort& effort) {
  for (; !wanted_.empty(); wanted_.erase(wanted_.begin())) {
    auto& [id, owners] = *wanted_.begin();
    const Session* session = session_or_null(sessions, id);
    if (session != nullptr && !search(*session, owners, effort)) return false;
    waits_unread_ = SIZE_MAX;
  }
  return true;
}

// It goes backwards, since the last wait fills the place of one that leaves.
bool OwnerSearch::search(const Session& session, Owners& owners, Effort& effort) {
  const std::vector<Claim*>& waits = session.claims.waits();
  for (waits_unread_ = std::min(waits_unread_, waits.size()); waits_unread_ > 0 && !owners.empty();) {
    if (effort.is_spent()) return false;
    effort.add(1);
    const Claim& wait = *waits[--waits_unread_];
    if (const auto found = owners.extract(wait.owner)) {
      for (ClaimView* hold : found.mapped()) hold->waits_for = wait.entry->name;
    }
  }
  return true;
}

}  // namespace baton::broker::http
