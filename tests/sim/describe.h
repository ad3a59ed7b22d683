#pragma once

#include "broker/replica/peer_messages.h"

namespace baton::sim {

// For the trace: the kind, and each field that is not zero.
std::string describe(const wire::ClientFrame& frame);
std::string describe(const wire::BrokerFrame& frame);
std::string describe(const broker::peer::Message& message);
std::string describe(const broker::Roster& roster);
std::string describe(const wire::Terms& terms);

}  // namespace baton::sim
