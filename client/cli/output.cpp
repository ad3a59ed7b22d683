#include "client/cli/output.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "common/base/text.h"

namespace baton::cli {
namespace {

// One long name should not push every other row off the screen.
constexpr std::size_t widest_column = 48;

std::size_t count_characters(std::string_view utf8) {
  return std::count_if(utf8.begin(), utf8.end(), [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to stdout");
  }
}

void print_table(const Table& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::clamp(count_characters(row[column]), widths[column], widest_column);
    }
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t column = 0; column + 1 < row.size(); ++column) {
      const std::size_t padding = widths[column] - std::min(count_characters(row[column]), widths[column]);
      text += row[column] + std::string(padding + 2, ' ');
    }
    text += row.back() + '\n';
  }
  print(text);
}

std::string cell(std::string_view text) { return text.empty() ? "-" : escaped(text); }

std::string quoted_list(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : ", ") + quoted(name);
  return text;
}

void tell(std::string_view message) {
  const std::string line = "baton: " + std::string(message) + '\n';
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace baton::cli
