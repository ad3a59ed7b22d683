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

// Each throws std::invalid_argument, which says what is wrong.
LockQuery query_for_all_locks(const HttpRequest& request);
LockQuery query_for_one_lock(const HttpRequest& request);

// The parameter that asks for the page after this rank.
std::string cursor_text(const Rank& rank);

}  // namespace baton::broker::http
