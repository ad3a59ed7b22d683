// Who may send each request and each frame, and when. Every kind has its own entry and there is no default,
// so a new kind does not compile until it has one.
#pragma once

#include <span>

#include "broker/base/access.h"
#include "broker/sessions/session.h"

namespace baton::broker {

// What must hold before one request may be applied. It points into the request.
struct Requirements {
  Role role;
  Phase phase = Phase::attached;

  // The locks that the key must reach. A request that names a hold or a wait by its id needs none, since an
  // id reaches only the session's own claims.
  const std::string* name = nullptr;
  std::span<const std::string> more_names;
  Secret* handle = nullptr;

  wire::Revision revision{};

  // The event that tells its client of a refusal, if any does.
  std::optional<wire::Id> denied;
  std::optional<wire::Id> done;
};

Requirements requirements_of(wire::Request& request);

// The least role that may send the frame, or nothing if even a removed key may.
std::optional<Role> role_needed_for(const wire::ClientFrame& frame);

}  // namespace baton::broker
