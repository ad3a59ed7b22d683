// The checks that a client and a broker both make.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/wire/messages.h"

namespace baton {

// What is wrong and how to mend it, or nothing if all is well.
using Problem = std::optional<std::string>;

Problem problem_with_name(std::string_view name);
Problem problem_with_ttl(Duration ttl, std::string_view what = "TTL");
Problem problem_with_terms(const wire::Terms& terms, const std::vector<std::string>& also = {});
Problem problem_with_job(const wire::Terms& terms, std::size_t names);
Problem problem_with_rate(wire::Rate rate);
Problem problem_with_definition(const wire::Definition& definition);
Problem problem_with_revocation(const wire::Revoke& request);
Problem problem_with_pause(std::string_view prefix, std::string_view reason);
std::string limit_mismatch(std::string_view name, std::uint32_t in_use, std::uint32_t asked);
Problem problem_with_session(Duration timeout, std::string_view label);

}  // namespace baton
