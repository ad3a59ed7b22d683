// An owner that has two waits at once, as a task does that gathers two acquires. Nothing times them out, so
// a deadlock that the broker misses leaves the worker waiting for good.
#include "tests/sim/worker.h"

namespace baton::sim {

void Worker::wait_for_two() {
  const auto any_spec = [this] {
    return client::ClaimSpec{{.name = dice_.among({"x", "y", "z"}), .shared = dice_.one_in(3)}, name_};
  };
  const client::ClaimSpec first = any_spec();
  const client::ClaimSpec second = any_spec();
  const wire::Id first_call = client_.ask(first);
  const wire::Id second_call = client_.ask(second);
  await(first_call, "the first of two", [=, this](const client::Outcome& outcome) {
    take_one_of_two(first, outcome);
    await(second_call, "the second of two",
          [=, this](const client::Outcome& later) { take_one_of_two(second, later); });
    take_outcome();  // It may have come first.
  });
}

void Worker::take_one_of_two(const client::ClaimSpec& spec, const client::Outcome& outcome) {
  if (outcome.error) return stage_.log.count(Path::two_waits, outcome.error->code() == ErrorCode::deadlock);
  const std::optional<Time> until = client_.held_until(outcome.call);
  if (!until) return stage_.world.later(0us, [this, id = outcome.call] { client_.release(id); });
  // Either of two waits for one name may have been the one that re-entered.
  const bool is_reentry = !entries_.empty() && entries_.back().hold->token == outcome.token;
  const Hold hold{client_.machine(), spec.terms.name, kind_of(spec.terms), outcome.token, *until, promised_};
  const auto held = is_reentry ? stage_.holds.reenter(entries_.back().hold) : stage_.holds.begin(hold, 0);
  entries_.push_back({.id = outcome.call, .hold = held, .is_plain = false});
}

}  // namespace baton::sim
