// The JSON that the dashboard reads. Users' text is in it as escaped() writes it, and so is valid UTF-8.
#pragma once

#include "broker/http/views.h"

namespace baton::broker::http {

// `address` is where the broker serves locks.
std::string vitals_json(const Vitals& vitals, std::string_view address);
std::string locks_json(const LockList& list);

// The reverse of escaped(), so that a name can be copied from the page into its filter.
std::string unescaped(std::string_view text);

}  // namespace baton::broker::http
