#include "common/net/dialer.h"

#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <system_error>
#include <thread>

namespace baton {

struct Dialer::Lookup {
  std::vector<Address> found;
  std::string failure;
  std::atomic<bool> done = false;
};

Dialer::Dialer(Address given, std::shared_ptr<Doorbell> looked_up)
    : given_(std::move(given)), looked_up_(std::move(looked_up)) {
  if (!given_.needs_lookup()) current_ = given_;
  silent();
}

void Dialer::silent() {
  if (!given_.needs_lookup() || lookup_) return;
  patience_ = std::max(patience_ - 1, 0);
  lookup_ = std::make_shared<Lookup>();
  const SignalsBlocked blocked;
  const auto look_up = [lookup = lookup_, address = given_, bell = looked_up_] {
    try {
      lookup->found = address.resolve();
    } catch (const std::runtime_error& error) {
      lookup->failure = error.what();
    }
    lookup->done = true;
    if (bell) bell->ring();
  };
  try {
    std::thread(look_up).detach();
  } catch (const std::system_error&) {
    lookup_.reset();  // Out of threads. The next silence tries again.
  }
}

bool Dialer::poll() {
  if (!lookup_ || !lookup_->done) return false;
  const std::shared_ptr<Lookup> lookup = std::move(lookup_);
  const std::vector<Address>& found = lookup->found;
  failure_ = lookup->failure;
  if (found.empty() || patience_ == patience_once_heard) return false;
  auto next = std::find(found.begin(), found.end(), current_);
  if (next != found.end() && patience_ == 0) ++next;  // The addresses take turns until one answers.
  if (next == found.end()) next = found.begin();
  if (*next == current_) return false;
  current_ = *next;
  patience_ = 0;
  return true;
}

}  // namespace baton
