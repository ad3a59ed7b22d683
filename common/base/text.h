#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace baton {

// Makes anyone's bytes safe for one line of a log or a terminal. Control characters, direction
// overrides and broken UTF-8 become \xNN, and a backslash is doubled.
std::string escaped(std::string_view text);

// escaped(), for text whose sender should have escaped it already: backslashes stay single.
std::string printable(std::string_view text);

// escaped(), in single quotes. An object, so that argument-dependent lookup cannot pick std::quoted.
inline constexpr auto quoted = [](std::string_view text) { return "'" + escaped(text) + "'"; };

// How the line starts that a client logs when a pause holds its wait back. The command shows only those.
inline constexpr std::string_view pause_notice = "waiting for ";

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

// The trimmed, non-empty items of a comma-separated list.
std::vector<std::string> split_list(std::string_view text);

// The system's words for an errno value.
std::string errno_text(int error);

}  // namespace baton
