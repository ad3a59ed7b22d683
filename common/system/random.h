#pragma once

#include "common/base/secret.h"

namespace baton {

// From the kernel's generator.
Secret random_secret();
std::uint64_t random_id();  // Never 0, and below 2^53.

}  // namespace baton
