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

// Escapes anyone's bytes for a table, and puts a dash for none.
std::string cell(std::string_view text);

// Quotes and joins names for a message, as in 'a', 'b'.
std::string quoted_list(const std::vector<std::string>& names);

// Writes "baton: " and the message to stderr, as one line.
void tell(std::string_view message);

}  // namespace baton::cli
