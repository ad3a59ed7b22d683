#pragma once

#include <string_view>

namespace baton::broker::http {

// The text of a file in page/, which the build embeds, by a path such as "/style.css". Empty if there is
// none.
std::string_view page_file(std::string_view path);

}  // namespace baton::broker::http
