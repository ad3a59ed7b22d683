#pragma once

#include "broker/http/views.h"
#include "broker/primary/primary.h"

namespace baton::broker::http {

// All but what a holder's owner is waiting for, which takes an OwnerSearch.
ClaimView view_of(const Claim& claim, const Primary& primary, GroupTime now);

}  // namespace baton::broker::http
