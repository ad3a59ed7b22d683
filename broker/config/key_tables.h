#pragma once

#include "broker/config/config_file.h"
#include "broker/config/settings.h"

namespace baton::broker {

// Reads the file's [[keys]]. Throws std::invalid_argument.
AllowedKeys read_key_tables(const ConfigEntry& keys, const std::filesystem::path& folder);

// A gateway knows a token only by this, so the time that a search takes says nothing about it.
PublicKey digest_of_token(std::string_view token);

}  // namespace baton::broker
