#include "broker/replica/mirror.h"

#include <fmt/core.h>

namespace baton::broker {
namespace {

// Past this, early changes are dropped, and asked for again later.
constexpr std::size_t batches_held_limit = 4096;

constexpr Duration ask_again_after = std::chrono::milliseconds(200);

}  // namespace

void Mirror::follow(const Peer& primary, Time now) {
  primary_ = primary.index;
  primary_process_ = primary.beat.process;
  epoch_ = primary.beat.epoch;
  head_ = 0;
  start_join(now);
}

void Mirror::start_join(Time now) {
  join_ = member_.config().process + ++joins_;
  joined_at_ = ask_at_ = now;
  draft_.emplace();
  cursor_ = 0;
  applied_ = 0;
  held_.clear();
  unstored_.clear();
}

void Mirror::receive(const peer::Beat& beat, Time now) {
  if (!beat.primary || beat.epoch != epoch_) return;
  head_ = std::max(head_, beat.position);
  note_time(beat.now, now);
}

void Mirror::receive(peer::Changes& changes, Time now) {
  if (changes.epoch != epoch_ || changes.items.empty()) return;
  const std::uint64_t last = changes.first + changes.items.size() - 1;
  head_ = std::max(head_, last);
  note_time(changes.now, now);
  if (last <= applied_ ||
      (held_.size() >= batches_held_limit && (awaits_piece() || changes.first > applied_ + 1)))
    return;
  if (auto& held = held_[changes.first]; held.size() < changes.items.size()) held = std::move(changes.items);
  if (!awaits_piece()) apply_held_changes(now);
}

void Mirror::receive(peer::Piece& piece, Time now) {
  if (piece.epoch != epoch_ || piece.join != join_ || !draft_ || piece.cursor != cursor_ ||
      piece.position < applied_) {
    return;
  }
  if (piece.cursor == 0) applied_ = piece.position;
  for (Change& record : piece.items) draft_->apply(std::move(record));
  cursor_ = piece.next != 0 ? std::optional(piece.next) : std::nullopt;
  whole_at_ = piece.position;
  head_ = std::max(head_, piece.position);
  ask_at_ = now;
  note_time(piece.now, now);
  apply_held_changes(now);
}

void Mirror::receive(const peer::StartOver& order, Time now) {
  if (order.epoch == epoch_ && order.join == join_) start_join(now);
}

void Mirror::apply_held_changes(Time now) {
  while (!held_.empty() && held_.begin()->first <= applied_ + 1) {
    auto batch = held_.extract(held_.begin());
    for (std::size_t index = applied_ + 1 - batch.key(); index < batch.mapped().size(); ++index) {
      apply(batch.mapped()[index]);
      ask_at_ = now;
    }
  }
  if (draft_ && !cursor_ && applied_ >= whole_at_) install(now);
}

void Mirror::apply(Change& change) {
  if (!draft_ && belongs_in_store(change)) {
    member_.store().push(change);
    unstored_.emplace_back(member_.store().last_ticket(), applied_);
  }
  (draft_ ? draft_ : whole_)->apply(std::move(change));
  ++applied_;
}

void Mirror::install(Time now) {
  whole_ = std::exchange(draft_, std::nullopt);
  clock_ = draft_clock_;
  member_.store().replace(*whole_);
  unstored_.emplace_back(member_.store().last_ticket(), 0);
  report_at_ = now;
  output_.say(Severity::info,
              fmt::format("mirrored {} sessions and {} holds and waits in {}", whole_->sessions.size(),
                          whole_->claims.size(), format_duration(now - joined_at_)));
}

// The reading is older than the present by its trip, so this broker's group time never runs ahead.
void Mirror::note_time(GroupTime primary_now, Time now) {
  (draft_ ? draft_clock_ : clock_) = GroupClock(primary_now, now);
}

void Mirror::flush(Time now) {
  if (join_ == 0) return;
  const bool must_ask = ask_at_ <= now && (awaits_piece() || applied_ < head_);
  if (must_ask) ask_at_ = now + ask_again_after;
  if (must_ask && awaits_piece())
    output_.send_to_peer(member_.id(), primary_,
                         peer::Fetch{epoch_, join_, cursor_.value_or(0), member_.config().process});
  if (cursor_ == 0) return;

  while (!unstored_.empty() && member_.store().is_stored(unstored_.front().first)) unstored_.pop_front();
  const Progress progress{applied_, unstored_.empty() ? applied_ : unstored_.front().second};
  if (!must_ask && report_at_ > now && progress.fields() == reported_.fields()) return;
  reported_ = progress;
  report_at_ = now + timing::beat;
  output_.send_to_peer(member_.id(), primary_,
                       peer::Ack{epoch_, join_, progress, is_whole(), must_ask && !awaits_piece()});
}

Duration Mirror::ignored_for(Time now) const {
  return join_ != 0 && cursor_ == 0 ? now - joined_at_ : Duration{};
}

}  // namespace baton::broker
