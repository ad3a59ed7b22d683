#pragma once

#include <cstring>
#include <string>

namespace baton {

// The library's messages name its options. A program's users know them as flags.
inline std::string with_flag_names(std::string message) {
  for (const auto& [option, flag] : {std::pair{"`brokers`", "--broker"},
                                     {"`majority`", "--majority"},
                                     {"`session_timeout`", "--session-timeout"},
                                     {"`connect_timeout`", "--connect-timeout"},
                                     {"`key`", "--key"},
                                     {"`broker_keys`", "--broker-key"}}) {
    for (std::size_t at = 0; (at = message.find(option, at)) != std::string::npos;) {
      message.replace(at, std::strlen(option), flag);
    }
  }
  return message;
}

}  // namespace baton
