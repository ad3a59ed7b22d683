#include "common/system/random.h"

#include <unistd.h>

#include "common/base/invariant.h"
#include "common/base/limits.h"

namespace baton {

Secret random_secret() {
  Secret secret;
  BATON_INVARIANT(getentropy(secret.bytes.data(), secret.bytes.size()) == 0);
  return secret;
}

std::uint64_t random_id() {
  std::uint64_t id = 0;
  BATON_INVARIANT(getentropy(&id, sizeof id) == 0);
  return id % (limits::token_bound - 1) + 1;
}

}  // namespace baton
