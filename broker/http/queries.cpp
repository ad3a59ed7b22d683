#include "broker/http/queries.h"

#include <fmt/core.h>

#include <charconv>
#include <stdexcept>

#include "broker/http/text_filter.h"
#include "common/base/limits.h"
#include "common/base/text.h"

namespace baton::broker::http {
namespace {

std::string filter_in(const HttpRequest& request) {
  const std::string_view filter = request.parameter("filter");
  if (unescaped(filter).size() > limits::name_bytes)
    throw std::invalid_argument(fmt::format("a filter may have {} bytes", limits::name_bytes));
  return std::string(filter);
}

std::string name_in(const HttpRequest& request) {
  std::string name = unescaped(request.parameter("name"));
  if (name.empty() || name.size() > limits::name_bytes)
    throw std::invalid_argument(fmt::format("a lock's name has 1 to {} bytes", limits::name_bytes));
  return name;
}

Rank cursor_in(const HttpRequest& request, std::string_view parameter) {
  const std::string_view text = request.parameter(parameter);
  if (text.empty()) return before_all;
  Rank rank{};
  std::string_view rest = text;
  for (std::int64_t& part : rank) {
    const char* end = std::from_chars(rest.data(), rest.data() + rest.size(), part).ptr;
    rest.remove_prefix(std::min<std::size_t>(end - rest.data() + 1, rest.size()));
  }
  if (cursor_text(rank) != text)
    throw std::invalid_argument(fmt::format("{} names no page: leave it out for the first", parameter));
  return rank;
}

std::int64_t number_in(const HttpRequest& request, std::string_view parameter) {
  const std::string_view text = request.parameter(parameter);
  std::int64_t number = 0;
  if (text.empty()) return number;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < 0)
    throw std::invalid_argument(fmt::format("{} must be a whole number", parameter));
  return number;
}

}  // namespace

LockQuery query_for_all_locks(const HttpRequest& request) {
  return {.filter = filter_in(request), .locks_after = cursor_in(request, "locks")};
}

LockQuery query_for_one_lock(const HttpRequest& request) {
  return {.name = name_in(request),
          .filter = filter_in(request),
          .holders_after = cursor_in(request, "holders"),
          .waiters_after = cursor_in(request, "waiters"),
          .sleepers_after = cursor_in(request, "sleepers")};
}

HistoryQuery query_for_history(const HttpRequest& request) {
  return {.name = name_in(request),
          .filter = filter_in(request),
          .until = std::chrono::microseconds(number_in(request, "until")),
          .cursor = static_cast<std::uint64_t>(number_in(request, "cursor"))};
}

std::string cursor_text(const Rank& rank) {
  return fmt::format("{}_{}_{}_{}", rank[0], rank[1], rank[2], rank[3]);
}

}  // namespace baton::broker::http
