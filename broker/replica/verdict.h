#pragma once

#include <string>

namespace baton::broker {

// Whether a standby that has no primary should take over.
struct Verdict {
  std::string why;     // Take over for this reason.
  std::string needs;   // Or do not, for want of this.
  bool blind = false;  // It may not know every session, so it waits out their leases.
};

}  // namespace baton::broker
