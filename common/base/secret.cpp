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

Secret hash_of(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) text += fmt::format("{}:{}", part.size(), part);
  Secret hash;
  crypto_generichash(hash.bytes.data(), hash.bytes.size(),
                     reinterpret_cast<const unsigned char*>(text.data()), text.size(), nullptr, 0);
  return hash;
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
