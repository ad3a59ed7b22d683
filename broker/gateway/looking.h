// The routes that only read. Each throws if it cannot start.
#pragma once

#include "broker/gateway/calls.h"

namespace baton::gateway {

void check(Calls& calls, const CallPointer& call);
void list(Calls& calls, const CallPointer& call);
void watch(Calls& calls, const CallPointer& call);

}  // namespace baton::gateway
