#pragma once

#include <map>

#include "client/core/calls.h"

namespace baton::client {

// Sessions that this client has lost, but that the broker may still have, as after an eviction. Each hold
// is handed back when its holder lets go of it, and not before: the holder may still be winding down.
class EndedSessions {
 public:
  EndedSessions(Context& context, Calls& calls) : context_(context), calls_(calls) {}

  void add(wire::SessionId session, const Secret& secret, std::size_t holds, const std::vector<Id>& waits);
  void release(wire::SessionId session, Id hold);
  void leave_all();

 private:
  struct Remains {
    Secret secret;
    std::size_t holds = 0;
  };

  void leave(wire::SessionId session, const Secret& secret, std::vector<Id> ids);

  Context& context_;
  Calls& calls_;
  std::map<wire::SessionId, Remains> sessions_;
};

}  // namespace baton::client
