#include "broker/claims/fates.h"

#include <fmt/core.h>

#include "common/base/text.h"

namespace baton::broker {

void Fates::add(wire::Fate::Kind kind, const Claim& claim, GroupTime now) {
  constexpr std::ptrdiff_t listed_of_a_kind = 20;
  ++fates_.total;
  if (std::ranges::count(fates_.first, kind, &wire::Fate::type) == listed_of_a_kind) return;
  const bool is_over = kind == wire::Fate::Kind::freed || kind == wire::Fate::Kind::dismissed;
  fates_.first.push_back({kind, std::string(label_of(claim, sessions_)), claim.token,
                          is_over ? Duration{} : time_to_pass_on(claim, sessions_, now)});
}

std::string Fates::describe() const {
  const wire::Fate& first = fates_.first.front();
  return fmt::format("{} of {}{}", first.token != 0 ? fmt::format("token {}", first.token) : "the wait",
                     quoted(first.label),
                     fates_.total > 1 ? fmt::format(" and {} more", fates_.total - 1) : "");
}

}  // namespace baton::broker
