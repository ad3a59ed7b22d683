// The JSON that the dashboard reads. Users' text is in it as escaped() writes it, and so is valid UTF-8.
#pragma once

#include "broker/http/gate.h"
#include "broker/http/queries.h"
#include "broker/http/views.h"

namespace baton::broker::http {

std::string vitals_json(const Vitals& vitals, const Site& site);
std::string locks_json(const LockList& list);
std::string history_json(const wire::HistoryPage& page, const HistoryQuery& query);

}  // namespace baton::broker::http
