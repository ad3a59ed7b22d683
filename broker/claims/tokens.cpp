#include "broker/claims/tokens.h"

#include <algorithm>

#include "common/base/invariant.h"
#include "common/base/limits.h"

namespace baton::broker {

Tokens::Tokens(GroupState& group, Journal& journal, WallClock wall_clock)
    : group_(group),
      journal_(journal),
      wall_clock_(std::move(wall_clock)),
      start_(group.record().ceiling),
      last_(start_) {
  raise_ceiling();
}

wire::Token Tokens::next() {
  BATON_INVARIANT(available());
  ++issued_;
  if (++last_ >= raise_at_) raise_ceiling();
  return last_;
}

std::optional<Commit> Tokens::raise_to(wire::Token token) {
  // The bound creeps up with the wall clock, so that after a client has raised one broker right up to it,
  // the others of a majority can still follow. Honest tokens never get near it.
  const wire::Token creep = std::min(wall_clock_() / 4, limits::free_raise_bound / 2);
  if (token > std::max(limits::free_raise_bound + creep, last_)) return std::nullopt;
  last_ = std::max(last_, token);
  if (last_ >= raise_at_) raise_ceiling();
  return token <= committed_ceiling_ ? Commit::plain : Commit::stored;
}

// The headroom grows with use. A quiet broker that restarts often thus stays behind the wall clock, which
// is all that a successor with an empty store has to go by.
void Tokens::raise_ceiling() {
  const auto headroom = std::clamp<wire::Token>(4 * issued_, 1U << 18, 1U << 26);
  const wire::Token ceiling = last_ + headroom;
  raise_at_ = last_ + headroom / 4;
  BATON_INVARIANT(ceiling < limits::token_bound);
  group_.raise_ceiling(ceiling);
  journal_.after(Commit::stored, [this, ceiling] { committed_ceiling_ = ceiling; });
}

}  // namespace baton::broker
