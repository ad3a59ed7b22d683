#include "broker/base/access.h"

#include <fmt/core.h>

#include "common/base/limits.h"
#include "common/base/text.h"

namespace baton::broker {

std::optional<Refusal> Access::refusal_of(Role needed, std::optional<std::string_view> lock) const {
  constexpr wire::Code code = wire::Code::not_permitted;
  if (role == Role::none) return Refusal{code, "this key has been removed from the broker's config"};
  if (role < needed) {
    return Refusal{code,
                   fmt::format("the key {} may not do that: it needs the role {} in the broker's config",
                               quoted(name), needed == Role::admin ? "admin" : "user")};
  }
  if (!lock || reaches(*lock)) return std::nullopt;
  return Refusal{code, fmt::format("the key {} may not use {}: the broker's config gives it other prefixes",
                                   quoted(name), quoted(lock->substr(0, limits::name_bytes)))};
}

}  // namespace baton::broker
