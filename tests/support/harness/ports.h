#pragma once

#include <cstdint>
#include <string>

#include "tests/support/harness/fd.h"

namespace baton::test {

// Four consecutive free ports on loopback, as a broker needs. No other PortBlock in any process gets
// them while this one lives, so a server can restart on them.
class PortBlock {
 public:
  static constexpr int size = 4;

  PortBlock();

  [[nodiscard]] std::uint16_t port(int index = 0) const { return static_cast<std::uint16_t>(first_ + index); }
  [[nodiscard]] std::string address(int index = 0) const {
    return "127.0.0.1:" + std::to_string(port(index));
  }

 private:
  int first_ = 0;
  Fd claim_;
};

// TCP on 127.0.0.1. Both are empty on failure. The listener does not block in accept.
Fd listen_on(std::uint16_t port);
Fd connect_to(std::uint16_t port);

}  // namespace baton::test
