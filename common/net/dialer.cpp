#include "common/net/dialer.h"

#include <algorithm>

namespace baton {

void Dialer::silent() {
  lookup_.refresh();
  refusals_ = 0;
  patience_ = std::max(patience_ - 1, 0);
  if (patience_ == 0 && current_) take_next();
}

bool Dialer::refused() {
  if (patience_ != 0 || ++refusals_ >= lookup_.addresses().size()) return false;
  take_next();
  return true;
}

bool Dialer::poll() {
  lookup_.poll();
  const std::vector<Address>& found = lookup_.addresses();
  if (found.empty() || patience_ == patience_once_heard || std::ranges::count(found, current_) != 0)
    return false;
  current_ = found.front();
  patience_ = 0;
  return true;
}

void Dialer::take_next() {
  const std::vector<Address>& found = lookup_.addresses();
  const auto place = std::ranges::find(found, current_);
  current_ = place == found.end() || place + 1 == found.end() ? found.front() : place[1];
}

}  // namespace baton
