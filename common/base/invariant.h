#pragma once

#include <cstdio>
#include <cstdlib>

// Checked in every build: stopping is safer than granting from a broken state.
#define BATON_INVARIANT(condition) \
  ((condition) ? void() : ::baton::invariant_failed(#condition, __FILE__, __LINE__))

// Ends a function whose switch has a case for every value.
#define BATON_UNREACHABLE() ::baton::invariant_failed("unreachable", __FILE__, __LINE__)

namespace baton {

[[noreturn]] inline void invariant_failed(const char* condition, const char* file, int line) {
  static_cast<void>(std::fprintf(stderr, "baton: invariant broken at %s:%d: %s\n", file, line, condition));
  std::abort();
}

}  // namespace baton
