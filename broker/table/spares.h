#pragma once

#include <memory>
#include <vector>

namespace baton::broker {

// Keeps a few objects for reuse, as they were left. A batch frees more at once than malloc caches.
template <class T>
class Spares {
 public:
  std::unique_ptr<T> take() {
    if (kept_.empty()) return std::make_unique<T>();
    std::unique_ptr<T> spare = std::move(kept_.back());
    kept_.pop_back();
    return spare;
  }

  void keep(std::unique_ptr<T> spare) {
    if (kept_.size() < limit) kept_.push_back(std::move(spare));
  }

 private:
  static constexpr std::size_t limit = 512;
  std::vector<std::unique_ptr<T>> kept_;
};

}  // namespace baton::broker
