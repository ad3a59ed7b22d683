#include "common/base/secret.h"

#include <fmt/core.h>
#include <sodium.h>

#include <charconv>

namespace baton {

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

Secret bound_to(std::string_view key_name, const Secret& handle) {
  if (key_name.empty()) return handle;
  Secret bound;
  crypto_generichash(bound.bytes.data(), bound.bytes.size(),
                     reinterpret_cast<const unsigned char*>(key_name.data()), key_name.size(),
                     handle.bytes.data(), handle.bytes.size());
  return bound;
}

}  // namespace baton
