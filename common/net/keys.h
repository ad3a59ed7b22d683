// CURVE keys as people handle them: "baton-public-" or "baton-secret-", and 64 hex digits.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/secret.h"

namespace baton {

using PublicKey = std::array<std::uint8_t, 32>;

struct KeyPair {
  PublicKey public_key{};
  std::array<std::uint8_t, 32> secret_key{};
};

// What it takes to connect: one's own key, and those that the other side may have.
struct Credentials {
  KeyPair own;
  std::vector<PublicKey> trusted;
};

std::string text_of(const PublicKey& key);

// Each takes a key's text, or the name of a file that has it, which may be relative to `folder`. They throw
// std::invalid_argument, whose message never shows a secret.
PublicKey read_public_key(std::string_view text_or_file, const std::filesystem::path& folder = {});
KeyPair read_key_pair(std::string_view text_or_file, const std::filesystem::path& folder = {});

// Makes STEM.key, which only its owner can read, and STEM.pub. Replaces neither.
PublicKey write_new_key_files(const std::filesystem::path& stem);

}  // namespace baton
