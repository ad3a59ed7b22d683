#pragma once

#include <memory>
#include <vector>

namespace baton {

// Keeps a few of a map's nodes for its next insertions. A batch frees more at once than malloc caches.
template <class Map>
class SpareNodes {
 public:
  // As map.try_emplace(key).first.
  typename Map::iterator insert(Map& map, const typename Map::key_type& key) {
    if (nodes_.empty()) return map.try_emplace(key).first;
    nodes_.back().key() = key;
    auto result = map.insert(std::move(nodes_.back()));
    if (result.inserted) {
      nodes_.pop_back();
    } else {
      nodes_.back() = std::move(result.node);
    }
    return result.position;
  }

  void keep(typename Map::node_type node) {
    if (nodes_.size() == limit) return;
    std::destroy_at(&node.mapped());
    // Not value-initialised, which would first zero all its bytes.
    new (&node.mapped()) typename Map::mapped_type;
    nodes_.push_back(std::move(node));
  }

 private:
  static constexpr std::size_t limit = 512;
  std::vector<typename Map::node_type> nodes_;
};

}  // namespace baton
