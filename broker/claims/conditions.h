#pragma once

#include "broker/claims/acquisitions.h"

namespace baton::broker {

// A sleeper on a condition is a wait that has not yet joined its queue, so a notify wakes no client: it only
// moves the wait. Sleepers are not mirrored. In a new epoch, their clients list them as ordinary waits.
class Conditions {
 public:
  Conditions(ClaimStore& store, Admission& admission, Waits& waits, Acquisitions& acquisitions,
             Endings& endings)
      : store_(store), admission_(admission), waits_(waits), acquisitions_(acquisitions), endings_(endings) {}

  void sleep(Session& session, const wire::Sleep& request, GroupTime now);
  void wake(Session& session, const wire::Wake& request, GroupTime now);
  void notify(Session& session, const wire::Notify& request, GroupTime now);

 private:
  ClaimStore& store_;
  Admission& admission_;
  Waits& waits_;
  Acquisitions& acquisitions_;
  Endings& endings_;
};

}  // namespace baton::broker
