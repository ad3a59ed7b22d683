#pragma once

#include <memory>

#include "broker/config/settings.h"
#include "broker/history/history_thread.h"
#include "broker/http/relay_service.h"
#include "broker/http/service.h"

namespace baton::broker {

// Null if HTTP is off, or its default address is not free. Throws if an address that was given is not.
std::unique_ptr<http::Service> start_http(const Settings& settings, const Doorbell& wake_loop,
                                          HistoryThread& history);
std::unique_ptr<http::RelayService> start_relay_http(const Settings& settings, const Doorbell& wake_loop);

}  // namespace baton::broker
