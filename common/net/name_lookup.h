#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/net/address.h"
#include "common/system/posix.h"

namespace baton {

// The numeric addresses of a host name, as last found. A slow name server must hold up neither heartbeats
// nor a destructor, so each lookup has a thread of its own.
class NameLookup {
 public:
  // Starts the first lookup. It rings `looked_up`, if there is one, when poll() has something to do.
  NameLookup(Address given, std::shared_ptr<Doorbell> looked_up);

  // Empty until a lookup has succeeded. One that fails later leaves them as they are. At most eight.
  [[nodiscard]] const std::vector<Address>& addresses() const { return addresses_; }

  // Why there are none.
  [[nodiscard]] std::string failure() const;

  // Looks the name up again, unless that is under way.
  void refresh();

  // Returns whether the addresses have changed.
  bool poll();

 private:
  struct Answer;

  Address given_;
  std::shared_ptr<Doorbell> looked_up_;
  std::shared_ptr<Answer> answer_;
  std::vector<Address> addresses_;
  std::string failure_;
};

}  // namespace baton
