#pragma once

#include "broker/journal/journal.h"
#include "broker/primary/output.h"

namespace baton::broker {

struct Limits {
  Duration session_timeout = std::chrono::seconds(60);
  std::size_t sessions = 65'536;
  std::size_t claims = 8'000'000;
};

// What the parts of a primary share.
struct Context {
  Journal& journal;
  Output& output;
  Limits limits;
  GroupRecord group;
  Time now;  // Group time, as of the event in hand.
};

}  // namespace baton::broker
