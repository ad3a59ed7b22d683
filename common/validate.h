// Each check returns what is wrong and how to mend it, or an empty string.
#pragma once

#include <string>
#include <string_view>

#include "common/messages.h"

namespace baton {

std::string problem_with_name(std::string_view name);
std::string problem_with_ttl(Duration ttl, std::string_view what = "TTL");
std::string problem_with_terms(const wire::Terms& terms, const std::vector<std::string>& also = {});
std::string limit_mismatch(std::string_view name, std::uint32_t in_use, std::uint32_t asked);
std::string problem_with_session(Duration timeout, std::string_view label);

}  // namespace baton
