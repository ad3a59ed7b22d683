#include "common/secret.h"

#include <fmt/core.h>
#include <unistd.h>

#include <charconv>

#include "common/invariant.h"
#include "common/limits.h"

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

std::string to_hex(const Secret& secret) {
  std::string text;
  for (const std::uint8_t byte : secret.bytes) text += fmt::format("{:02x}", byte);
  return text;
}

std::optional<Secret> secret_from_hex(std::string_view text) {
  Secret secret;
  if (text.size() != 2 * secret.bytes.size()) return std::nullopt;
  const char* digits = text.data();
  for (std::uint8_t& byte : secret.bytes) {
    if (std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) return std::nullopt;
    digits += 2;
  }
  return secret;
}

}  // namespace baton
