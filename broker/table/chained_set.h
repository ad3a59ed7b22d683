#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <deque>
#include <memory>
#include <utility>

namespace baton::broker {

// A hash set that grows and shrinks a bucket at a time (linear hashing), so that no change is a long stall.
// It owns its nodes and never moves them. A node has `hash()`, and a `next_in_bucket` for this class's use.
template <class Node, template <class...> class Buckets = std::deque>
class ChainedSet {
 public:
  // It never shrinks below this many buckets.
  static constexpr std::size_t slice_count = 1024;

  explicit ChainedSet(std::size_t buckets = 1) : buckets_(buckets) { count_buckets(); }
  ChainedSet(const ChainedSet&) = delete;
  ChainedSet& operator=(const ChainedSet&) = delete;

  // Not by recursion, since a client could make a chain long.
  ~ChainedSet() {
    for (Link& link : buckets_) {
      while (link) link = std::move(link->next_in_bucket);
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  [[nodiscard]] Node* find(std::size_t hash, const auto& matches) const {
    Node* node = buckets_[index_of(hash)].get();
    while (node != nullptr && !matches(*node)) node = node->next_in_bucket.get();
    return node;
  }

  Node& insert(std::unique_ptr<Node> node) {
    if (++size_ > bucket_count_) split_bucket();
    return push(std::move(node));
  }

  std::unique_ptr<Node> extract(const Node& node) {
    Link* link = &buckets_[index_of(node.hash())];
    while (link->get() != &node) link = &(*link)->next_in_bucket;
    Link taken = pop(*link);
    --size_;
    while (bucket_count_ > std::max(slice_count, 4 * size_)) merge_bucket();
    return taken;
  }

  // For emptying it, so it must not be empty. Each call searches on from the last.
  Node& any() {
    while (!buckets_[sweep_ %= bucket_count_]) ++sweep_;
    return *buckets_[sweep_];
  }

  // In a set that began with `slice_count` buckets, a node stays in its slice whatever comes and goes.
  void for_each_in_slice(std::size_t slice, const auto& visit) const { walk(slice, slice_count, visit); }
  void for_each(const auto& visit) const { walk(0, 1, visit); }

 private:
  using Link = std::unique_ptr<Node>;

  [[nodiscard]] std::size_t index_of(std::size_t hash) const {
    return (hash & mask_) < bucket_count_ ? hash & mask_ : hash & (mask_ / 2);
  }

  void count_buckets() {
    bucket_count_ = buckets_.size();
    mask_ = std::bit_ceil(bucket_count_) - 1;
  }

  Node& push(Link node) {
    Link& bucket = buckets_[index_of(node->hash())];
    node->next_in_bucket.swap(bucket);
    bucket.swap(node);
    return *bucket;
  }

  static Link pop(Link& link) {
    Link node = std::move(link);
    link.swap(node->next_in_bucket);
    return node;
  }

  void split_bucket() {
    Link chain = std::move(buckets_[bucket_count_ - std::bit_floor(bucket_count_)]);
    buckets_.emplace_back();
    spread(std::move(chain));
  }

  void merge_bucket() {
    Link chain = std::move(buckets_.back());
    buckets_.pop_back();
    spread(std::move(chain));
  }

  void spread(Link chain) {
    count_buckets();
    while (chain) push(pop(chain));
  }

  void walk(std::size_t first, std::size_t step, const auto& visit) const {
    for (std::size_t index = first; index < bucket_count_; index += step) {
      for (Node* node = buckets_[index].get(); node != nullptr; node = node->next_in_bucket.get())
        visit(*node);
    }
  }

  Buckets<Link> buckets_;
  std::size_t bucket_count_ = 0;
  std::size_t mask_ = 0;
  std::size_t size_ = 0;
  std::size_t sweep_ = 0;
};

}  // namespace baton::broker
