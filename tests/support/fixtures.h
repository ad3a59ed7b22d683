// All that a test with real processes usually needs.
#pragma once

#include "tests/support/broker.h"
#include "tests/support/calls.h"
#include "tests/support/catch.h"
#include "tests/support/faults.h"
#include "tests/support/proxy.h"
#include "tests/support/worker.h"

namespace baton::test {

using namespace std::chrono_literals;
using Catch::Contains;

// A session timeout or TTL that a test waits out, yet that a busy machine does not miss by accident.
inline constexpr std::chrono::milliseconds short_lease = 1s;

// One that never ends within a test, so whatever happens was not its doing.
inline constexpr std::chrono::milliseconds long_lease = 60s;

// A sanitized build is unoptimised and some twenty times slower, so there tests of sheer volume do a
// twentieth of the work.
constexpr int volume(int full) { return BATON_SANITIZED ? full / 20 : full; }

}  // namespace baton::test
