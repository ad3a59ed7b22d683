#pragma once

#include <optional>
#include <string>

namespace baton::broker {

// Whether a standby that has no primary should take over. With neither `why` nor `needs`, it just waits.
struct Verdict {
  std::optional<std::string> why;    // It takes over, for this reason.
  std::optional<std::string> needs;  // It does not, and an operator is told what is missing.
  bool blind = false;                // It may not know every session, so it waits out their leases.
};

}  // namespace baton::broker
