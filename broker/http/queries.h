// What the page asks for, as it is read from a request's parameters.
#pragma once

#include <optional>
#include <string>

#include "broker/http/shortlist.h"
#include "common/http/http_server.h"

namespace baton::broker::http {

struct LockQuery {
  std::optional<std::string> name;  // Without it, the query is for a page of all locks.
  std::string filter;               // As it was typed.
  Rank locks_after = before_all;
  Rank holders_after = before_all;
  Rank waiters_after = before_all;
  Rank sleepers_after = before_all;
  auto operator<=>(const LockQuery&) const = default;
};

// For one page of what this member has recorded of a name.
struct HistoryQuery {
  std::string name;
  std::string filter;  // For the labels of holds.
  Duration until{};    // Since 1970. Zero means now.
  std::uint64_t cursor = 0;
  auto operator<=>(const HistoryQuery&) const = default;
};

// Each throws std::invalid_argument, which says what is wrong.
LockQuery query_for_all_locks(const HttpRequest& request);
LockQuery query_for_one_lock(const HttpRequest& request);
HistoryQuery query_for_history(const HttpRequest& request);

// The parameter that asks for the page after this rank.
std::string cursor_text(const Rank& rank);

}  // namespace baton::broker::http
