#pragma once

#include "broker/config/config_file.h"
#include "broker/config/settings.h"

namespace baton::broker {

// Reads the file's [[keys]]. Throws std::invalid_argument.
AllowedKeys read_key_tables(const ConfigEntry& keys, const std::filesystem::path& folder);

}  // namespace baton::broker
