#include "tests/fuzz/broker_values.h"

#include "common/base/limits.h"

namespace baton::fuzz {

using namespace std::chrono_literals;

unsigned Values::below(std::size_t bound) {
  if (bytes_.empty()) return 0;
  const auto byte = static_cast<unsigned char>(bytes_.front());
  bytes_.remove_prefix(1);
  return byte % bound;
}

std::uint64_t Values::number(std::uint64_t likely) {
  if (!one_in(32)) return likely;
  const std::array<std::uint64_t, 7> edges{
      0, likely, UINT32_MAX, limits::free_raise_bound, limits::token_bound, INT64_MAX, UINT64_MAX};
  const std::uint64_t edge = edges.at(below(edges.size()));
  return edge + below(5) - 2;
}

Duration Values::duration(Duration likely) {
  if (!one_in(32)) return likely;
  constexpr Duration longest(std::int64_t{1} << 56);
  constexpr std::array<Duration, 8> edges{
      0us,     -1us,    1us, limits::shortest_ttl, limits::longest_ttl, limits::longest_ttl + 1us,
      longest, -longest};
  return edges.at(below(edges.size()));
}

// On either side of each of the broker's timers.
Duration Values::span() {
  constexpr std::array<Duration, 8> spans{1ms, 5ms, 11ms, 100ms, 260ms, 600ms, 1100ms, 5s};
  return spans.at(below(spans.size()));
}

std::string Values::text(const char* likely) {
  if (!one_in(64)) return likely;
  constexpr std::array<std::size_t, 4> sizes{0, limits::label_bytes, limits::name_bytes + 1, 2};
  return std::string(sizes.at(below(sizes.size())), '\r');
}

std::string Values::name() {
  if (one_in(64)) return std::string(one_in(2) ? limits::name_bytes + 1 : 0, 'n');
  return lock_names.at(below(lock_names.size()));
}

std::vector<std::string> Values::more_names() {
  std::vector<std::string> names;
  while (names.size() < lock_names.size() && one_in(4)) names.push_back(name());
  return names;
}

Secret Values::handle() { return {{static_cast<std::uint8_t>((below(16) + 1) % 4)}}; }

wire::Rate Values::rate() { return {static_cast<std::uint32_t>(number(1 + below(2))), duration(span())}; }

wire::JobTerms Values::job() {
  switch (below(6)) {
    case 0:
      return {.permits = static_cast<std::uint32_t>(number(1 + below(3)))};
    case 1:
      return {.priority = static_cast<std::int32_t>(number(below(3)) % INT32_MAX) - 1};
    case 2:
      return {.rate = rate(), .is_throttle = one_in(2)};
    case 3:
      return {.newest = static_cast<wire::Newest>(number(1 + below(2)))};
    case 4:
      return {.once_key = text("key"), .remember = duration(span())};
    default:
      return {.adopts = true};
  }
}

wire::Definition Values::definition() {
  wire::Definition definition{.limit = static_cast<std::uint32_t>(number(below(4)))};
  if (definition.limit == 2) definition.items = {text("1"), text("item")};
  if (one_in(4)) definition.rate = rate();
  definition.bounds_queue = one_in(4);
  definition.max_waiters = static_cast<std::uint32_t>(number(below(3)));
  return definition;
}

wire::Terms Values::terms() {
  wire::Terms terms{name()};
  if (one_in(8)) terms.handle = handle();
  if (terms.handle || one_in(4)) terms.ttl = duration(span());
  if (one_in(8)) terms.min_hold = duration(span());
  terms.owner = number((below(3) + 1) % 3);
  terms.shared = one_in(3);
  if (one_in(terms.shared ? 64 : 6)) terms.limit = static_cast<std::uint32_t>(number(below(3) + 1));
  if (one_in(8)) terms.value = text("value");
  if (one_in(4)) {
    terms.job = job();
    terms.revision = wire::Revision::release_0_2;
    if (terms.job->is_throttle && !one_in(8))
      terms = {.name = terms.name, .revision = terms.revision, .job = terms.job};
    if (terms.job->adopts && !one_in(8))
      terms = {.handle = handle(), .revision = terms.revision, .job = terms.job};
  }
  if (one_in(64)) terms.revision = static_cast<wire::Revision>(below(3));
  return terms;
}

}  // namespace baton::fuzz
