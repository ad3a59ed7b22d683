#pragma once

#include <map>
#include <string>

#include "broker/config/settings.h"

namespace baton::broker {

// For each setting that was given, by its name: the flag, the variable, or the file and line.
using Places = std::map<std::string, std::string>;

// Fills in the defaults that depend on other settings, and checks that all fit together. Throws
// std::invalid_argument.
void make_consistent(Settings& settings, const Places& places);

// What a start would find only when it came to listen.
void check_exposure(const Settings& settings, const Places& places);

// Why that arbiter's address cannot be right for this broker's group, or nothing.
Problem clash_with_members(const ArbiterSettings& arbiter, const Settings& settings);

}  // namespace baton::broker
