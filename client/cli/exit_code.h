// Scripts depend on these numbers. Most are those of <sysexits.h> and the shell.
#pragma once

namespace baton::cli::exit_code {

inline constexpr int ok = 0;
inline constexpr int no = 1;
inline constexpr int usage = 64;
inline constexpr int unavailable = 69;
inline constexpr int protocol = 70;
inline constexpr int system = 71;
inline constexpr int storage = 74;
inline constexpr int busy = 75;
inline constexpr int lost = 76;
inline constexpr int not_permitted = 77;
inline constexpr int cannot_execute = 126;
inline constexpr int not_found = 127;

constexpr int of_signal(int signal) { return 128 + signal; }

}  // namespace baton::cli::exit_code
