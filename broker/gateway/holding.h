// The routes that take, renew and release holds. Each throws if it cannot start.
#pragma once

#include "broker/gateway/calls.h"

namespace baton::gateway {

void acquire(Calls& calls, const CallPointer& call);
void renew(Calls& calls, const CallPointer& call);
void release(Calls& calls, const CallPointer& call);

// Throws a Rejection unless the call's token has the role, and reaches the name if there is one.
void require_right(const Call& call, broker::Role role, std::optional<std::string_view> name = {});

}  // namespace baton::gateway
