#pragma once

#include "broker/config/settings.h"

namespace baton::broker {

// Each runs until `stop_signals`, a descriptor, is readable, and throws if it cannot start.
void serve(const Settings& settings, int stop_signals);
void serve_as_witness(const Settings& settings, int stop_signals);
void serve_as_relay(const Settings& settings, int stop_signals);
void serve_as_gateway(const Settings& settings, int stop_signals);

}  // namespace baton::broker
