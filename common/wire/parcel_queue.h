#pragma once

#include <utility>

#include "common/base/limits.h"
#include "common/wire/messages.h"

namespace baton {

// Gathers the parcels for one connection, in order, into loads that each fit a frame.
class ParcelQueue {
 public:
  using Load = std::vector<wire::Parcel>;

  // A large parcel travels alone, so that it can be dropped without the leases that would be beside it.
  static bool is_large(const wire::Parcel& parcel) { return parcel.frame.size() >= 4096; }

  void add(wire::Parcel parcel) {
    if (loads_.empty() || is_large(parcel) || is_last_full()) {
      loads_.emplace_back();
      last_bytes_ = 0;
    }
    last_bytes_ += parcel.frame.size();
    loads_.back().push_back(std::move(parcel));
  }

  [[nodiscard]] bool has_full_load() const { return loads_.size() > 1; }
  std::vector<Load> take() { return std::exchange(loads_, {}); }

 private:
  static constexpr std::size_t load_bytes = std::size_t{32} << 10;

  [[nodiscard]] bool is_last_full() const {
    const Load& last = loads_.back();
    return last.size() == limits::items_per_frame || last_bytes_ >= load_bytes || is_large(last.front());
  }

  std::vector<Load> loads_;
  std::size_t last_bytes_ = 0;
};

}  // namespace baton
