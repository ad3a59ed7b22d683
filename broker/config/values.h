// Reads the values of settings. Each function throws std::invalid_argument.
#pragma once

#include "broker/config/setting_table.h"

namespace baton::broker {

bool truth_of(const Given& given);
Duration duration_of(const Given& given, Duration least, Duration most);
std::filesystem::path path_of(const Given& given);
Address address_of(const Given& given, std::uint16_t usual_port = default_port);
std::vector<Address> peers_of(const Given& given);
std::string password_in(const Given& file);

}  // namespace baton::broker
