#pragma once

#include "broker/http/exposition.h"
#include "broker/http/relay_service.h"
#include "broker/http/views.h"

namespace baton::broker::http {

// In Prometheus's text format. No client's text is in it.
std::string metrics_text(const Vitals& vitals);
std::string metrics_text(const RelayVitals& vitals);

}  // namespace baton::broker::http
