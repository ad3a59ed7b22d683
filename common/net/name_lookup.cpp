#include "common/net/name_lookup.h"

#include <algorithm>
#include <atomic>
#include <system_error>
#include <thread>

#include "common/base/text.h"

namespace baton {

struct NameLookup::Answer {
  std::vector<Address> found;
  std::string failure;
  std::atomic<bool> done = false;
};

NameLookup::NameLookup(Address given, std::shared_ptr<Doorbell> looked_up)
    : given_(std::move(given)), looked_up_(std::move(looked_up)) {
  if (!given_.needs_lookup()) addresses_ = {given_};
  refresh();
}

std::string NameLookup::failure() const {
  return failure_.empty() ? "the name server has not answered for " + baton::quoted(given_.host) : failure_;
}

void NameLookup::refresh() {
  if (!given_.needs_lookup() || answer_) return;
  answer_ = std::make_shared<Answer>();
  const SignalsBlocked blocked;
  const auto look_up = [answer = answer_, address = given_, bell = looked_up_] {
    try {
      answer->found = address.resolve();
    } catch (const std::runtime_error& error) {
      answer->failure = error.what();
    }
    answer->done = true;
    if (bell) bell->ring();
  };
  try {
    std::thread(look_up).detach();
  } catch (const std::system_error& error) {
    failure_ = std::string("cannot start a thread to look up a name: ") + error.what();
    answer_.reset();
  }
}

bool NameLookup::poll() {
  constexpr std::size_t most_addresses = 8;
  if (!answer_ || !answer_->done) return false;
  const std::shared_ptr<Answer> answer = std::move(answer_);
  std::vector<Address>& found = answer->found;
  failure_ = answer->failure;
  if (found.size() > most_addresses) found.resize(most_addresses);
  if (found.empty() || std::ranges::is_permutation(found, addresses_)) return false;
  addresses_ = std::move(found);
  return true;
}

}  // namespace baton
