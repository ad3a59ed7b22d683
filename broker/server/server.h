#pragma once

#include "broker/server/settings.h"

namespace baton::broker {

// Runs a broker until `stop_signals`, a descriptor, is readable. Throws if it cannot start.
void serve(const Settings& settings, int stop_signals);

}  // namespace baton::broker
