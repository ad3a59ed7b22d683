// Reads the values of settings. Each function throws std::invalid_argument.
#pragma once

#include "broker/config/setting_table.h"

namespace baton::broker {

bool truth_of(const Given& given);
std::size_t count_of(const Given& given, std::size_t most);  // At least 1.
std::size_t bytes_of(const Given& given, std::size_t least, std::size_t most);
Duration duration_of(const Given& given, Duration least, Duration most);
std::filesystem::path path_of(const Given& given);
Address address_of(const Given& given, std::uint16_t usual_port = default_port);
std::vector<Address> peers_of(const Given& given);
std::string password_in(const Given& file);

}  // namespace baton::broker
