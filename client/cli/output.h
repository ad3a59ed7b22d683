// Results go to stdout, and all else to stderr. Callers escape any text that came from a user.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace baton::cli {

// Throws std::system_error if the text could not be written.
void print(std::string_view text);

using Table = std::vector<std::vector<std::string>>;
void print_table(const Table& rows);

// For a message: 'a', 'b'.
std::string quoted_list(const std::vector<std::string>& names);

// One line on stderr.
void tell(std::string_view message);

}  // namespace baton::cli
