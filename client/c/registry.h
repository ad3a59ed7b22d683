#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace baton::c {

// Objects that a caller knows by number, so that a stale one is an error and never a dangling pointer. No
// object is destroyed with the mutex, since that may wait for another thread.
template <class Object>
class Registry {
 public:
  using Pointer = std::shared_ptr<Object>;

  void put(std::uint64_t id, Pointer object) {
    const std::scoped_lock lock(mutex_);
    objects_[id].swap(object);
  }

  [[nodiscard]] Pointer find(std::uint64_t id) {
    const std::scoped_lock lock(mutex_);
    const auto found = objects_.find(id);
    return found != objects_.end() ? found->second : nullptr;
  }

  Pointer take(std::uint64_t id) {
    const std::scoped_lock lock(mutex_);
    auto node = objects_.extract(id);
    return node ? std::move(node.mapped()) : nullptr;
  }

 private:
  std::mutex mutex_;
  std::unordered_map<std::uint64_t, Pointer> objects_;
};

}  // namespace baton::c
