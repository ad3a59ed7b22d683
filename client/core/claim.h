#pragma once

#include "client/core/context.h"

namespace baton::client {

// An acquire, as its caller asked for it.
struct Wish {
  wire::Terms terms;  // Without a handle: the core makes one if `detached`.
  std::string owner;  // Empty for no re-entry.
  bool detached = false;
  std::optional<Duration> timeout;  // Zero or less tries once.
  Duration poll{};
  double jitter = 0;
};

// A wait, or the hold that it became. Its id is that of the call that began it.
struct Claim {
  enum class State : std::uint8_t {
    asked,
    resting,  // Between polls.
    held,
    lost,  // But not yet let go of by its holder.
  };

  Id id = 0;
  Wish wish;
  State state = State::asked;
  Time since;  // When it was asked for, or once held, granted.
  Time timer = never;

  Time timeout_at = never;
  Time give_up_at = never;  // Until a broker has answered.
  Time poll_at = never;
  std::uint64_t rank = 0;

  wire::SessionId session = 0;
  wire::Token token = 0;
  Time ends = never;    // By its TTL.
  Id shortened_by = 0;  // The last renewal that asked for less time than the one before.
  std::vector<Id> reentries;
  bool first_entry_released = false;

  [[nodiscard]] bool waiting() const { return state == State::asked || state == State::resting; }
  [[nodiscard]] bool tries_once() const { return wish.timeout && *wish.timeout <= Duration{}; }
  [[nodiscard]] bool queues() const { return !tries_once() && wish.poll == Duration{}; }
};

}  // namespace baton::client
