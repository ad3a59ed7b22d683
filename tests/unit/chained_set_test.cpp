#include "broker/table/chained_set.h"

#include <set>

#include "broker/table/claim.h"
#include "tests/support/catch.h"

namespace baton::broker {
namespace {

struct Numbered {
  std::uint64_t number = 0;
  std::size_t* hashings = nullptr;
  std::unique_ptr<Numbered> next_in_bucket;

  [[nodiscard]] std::size_t hash() const {
    ++*hashings;
    return Claim::hash_of(number);
  }
};

struct NumberSet {
  ChainedSet<Numbered> set{ChainedSet<Numbered>::slice_count};
  std::size_t hashings = 0;
  std::size_t most_hashings = 0;  // In one change.

  void add(std::uint64_t number) {
    set.insert(std::make_unique<Numbered>(Numbered{number, &hashings}));
    most_hashings = std::max(most_hashings, std::exchange(hashings, 0));
  }

  void remove(const Numbered& node) {
    set.extract(node);
    most_hashings = std::max(most_hashings, std::exchange(hashings, 0));
  }

  [[nodiscard]] const Numbered* find(std::uint64_t number) const {
    return set.find(Claim::hash_of(number), [number](const Numbered& node) { return node.number == number; });
  }
};

}  // namespace

TEST_CASE_METHOD(NumberSet, "a hash grows and empties without ever moving many nodes at once") {
  constexpr std::uint64_t count = 20'000;
  const std::uint64_t stride = GENERATE(1, 1000, 1 << 20);
  for (std::uint64_t index = 0; index < count; ++index) add(index * stride);
  std::size_t found = 0;
  for (std::uint64_t index = 0; index < 2 * count; ++index) found += find(index * stride) != nullptr ? 1 : 0;
  CHECK(found == count);
  for (; !set.empty(); --found) remove(set.any());
  CHECK(found == 0);
  CHECK(most_hashings < 100);
}

TEST_CASE_METHOD(NumberSet,
                 "a walk by slices meets each lasting node once, while the hash grows and shrinks") {
  constexpr std::uint64_t lasting = 500;
  constexpr std::uint64_t passing = 40;
  constexpr std::size_t slices = ChainedSet<Numbered>::slice_count;
  for (std::uint64_t index = 0; index < lasting; ++index) add(index * 37);
  std::multiset<std::uint64_t> met;
  std::uint64_t next = lasting * 37;
  for (std::size_t slice = 0; slice < slices; ++slice) {
    set.for_each_in_slice(slice, [&met](const Numbered& node) {
      if (node.number < lasting * 37) met.insert(node.number);
    });
    for (std::uint64_t count = 0; count < passing; ++count)
      slice < slices / 2 ? add(next++) : remove(*find(--next));
  }
  CHECK(met.size() == lasting);
  CHECK(std::set(met.begin(), met.end()).size() == lasting);
}

}  // namespace baton::broker
