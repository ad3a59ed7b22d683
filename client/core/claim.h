#pragma once

#include <random>

#include "client/core/ttl.h"

namespace baton::client {

// An acquire, as its caller asked for it.
struct ClaimSpec {
  wire::Terms terms;  // If `detached`, the core makes a handle unless these have one.
  std::string owner;  // Empty for no re-entry.
  bool detached = false;
  std::optional<Duration> timeout;  // Zero or less tries once.
  Duration poll{};
  double jitter = 0;
  std::vector<std::string> also;  // More names, all or none.

  [[nodiscard]] bool tries_once() const { return timeout && *timeout <= Duration{}; }
  [[nodiscard]] bool queues() const { return !tries_once() && poll == Duration{}; }

  [[nodiscard]] bool is_permit() const { return terms.limit != 0 || (terms.job && terms.job->permits != 0); }
  [[nodiscard]] bool runs_once() const { return terms.job && !terms.job->once_key.empty(); }
  [[nodiscard]] bool newest_wins() const { return terms.job && terms.job->newest != wire::Newest::no; }
  // Each acquire of a semaphore takes another permit, or a thread that hands them out would never be capped.
  [[nodiscard]] bool can_reenter() const { return !owner.empty() && !is_permit() && also.empty(); }

  [[nodiscard]] Duration next_poll(std::minstd_rand& random) const;
  [[nodiscard]] std::string names() const;  // For errors.
};

std::minstd_rand seeded_by(const Secret& secret);

Error busy_error(const ClaimSpec& spec, std::string_view why = {});
Error timeout_error(const ClaimSpec& spec, std::string_view why = {});
Error cancelled_error(const ClaimSpec& spec);
Error lost_error(const ClaimSpec& spec);
Error closed_error();
Error outdated_error(const ClaimSpec& spec);
Error released_error();

// A wait, or the hold that it became. Its id is that of the call that began it.
struct Claim {
  enum class State : std::uint8_t {
    asked,
    resting,  // Between polls.
    held,
    lost,  // But not yet let go of by its holder.
  };

  // What the broker has said to a wait in this epoch.
  enum class Answer : std::uint8_t { none, busy, recovering };

  Id id = 0;
  ClaimSpec spec;
  State state = State::asked;
  Time since;  // When it was asked for, or once held, granted.
  Time timer = never;

  Time timeout_at = never;
  Time give_up_at = never;  // Until a broker has answered.
  Time poll_at = never;
  std::uint64_t rank = 0;
  Answer answer = Answer::none;
  std::string pause;            // What the broker last said of a pause in its way.
  bool is_reacquiring = false;  // After a sleep on a condition.
  bool is_asleep = false;
  bool gave_up_sleep = false;

  wire::SessionId session = 0;
  wire::Token token = 0;
  Ttl ttl;
  Id converted_by = 0;
  wire::Slots slots;
  std::optional<Time> grace_ends;  // Of a revoked hold. It keeps the next holder out until then.
  bool is_preempted = false;       // It is lost, but keeps the next holder out until it is released.

  [[nodiscard]] bool waiting() const { return state == State::asked || state == State::resting; }
  [[nodiscard]] Time keeps_out_until() const { return std::min(ttl.ends(), grace_ends.value_or(never)); }
};

}  // namespace baton::client
