#pragma once

#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <string>

namespace baton {

// "user@host:pid", which is always shorter than the longest label.
inline std::string default_label() {
  static const std::string user = [] {
    passwd entry{};
    passwd* found = nullptr;
    std::array<char, 4096> strings{};
    getpwuid_r(geteuid(), &entry, strings.data(), strings.size(), &found);
    return found != nullptr ? std::string(entry.pw_name).substr(0, 64) : std::to_string(geteuid());
  }();
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}@{}:{}", user, host.data(), getpid());
}

}  // namespace baton
