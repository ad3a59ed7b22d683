#pragma once

#include "broker/http/effort.h"
#include "broker/http/views.h"
#include "broker/primary/primary.h"

namespace baton::broker::http {

// Finds what the owners of some holds are waiting for. A session may have millions of waits, in no order, so
// it reads each session's once, over as many turns as that takes.
class OwnerSearch {
 public:
  // The holders' views must stay where they are until it has finished.
  explicit OwnerSearch(std::vector<LockView>& locks);

  // Returns whether it has finished.
  bool advance(const Sessions& sessions, Effort& effort);

 private:
  using Owners = std::map<std::uint64_t, std::vector<ClaimView*>>;

  bool search(const Session& session, Owners& owners, Effort& effort);

  std::map<wire::SessionId, Owners> wanted_;
  std::size_t waits_unread_ = SIZE_MAX;  // Of the first session.
};

}  // namespace baton::broker::http
