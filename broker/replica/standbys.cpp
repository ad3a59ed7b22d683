#include "broker/replica/standbys.h"

#include <fmt/core.h>

namespace baton::broker {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t changes_per_frame = 2048;
constexpr std::size_t changes_worth_a_frame = 256;
constexpr std::size_t backlog_limit = 500'000;

// A standby is added once it is this close behind, and dropped when it is too far.
constexpr Duration lag_to_add = 250ms;

// One that is further behind gets no new assurance, so that the last has run out by the time of its drop.
constexpr Duration lag_to_assure = 250ms;

constexpr Duration forget_after = 5s;

}  // namespace

void Standbys::receive(const Peer& from, const peer::Fetch& fetch, Time now) {
  if (fetch.epoch != primary_.epoch() || !can_read_records(from)) return;
  const auto found = standbys_.find(from.id);
  const bool is_known = found != standbys_.end() && found->second.join == fetch.join;
  // A join that was forgotten may hold a piece from before changes that nobody numbered.
  if (!is_known && (fetch.cursor != 0 || !joins_seen_.insert(fetch.join).second))
    return output_.send_to_peer(member_.id(), from.index, peer::StartOver{fetch.epoch, fetch.join});
  Standby& standby = standbys_[from.id];
  standby.heard = now;
  if (!is_known) {
    // What it had acknowledged stands: it keeps its old copy until the new one is whole.
    standby.join = fetch.join;
    standby.process = fetch.process;
    standby.needs_after = journal_.position();
    standby.whole = standby.keeps_up = false;
    update_journal();
  }
  // Or the piece would let it acknowledge a change that the journal counts on to be still unknown to it.
  publish(now);
  peer::Piece piece{fetch.epoch, fetch.join, fetch.cursor, 0, journal_.position(), clock_.at(now)};
  piece.next = primary_.snapshot(fetch.cursor, piece.items);
  output_.send_to_peer(member_.id(), from.index, std::move(piece));
}

void Standbys::receive(const Peer& from, const peer::Ack& ack, Time now) {
  if (ack.epoch != primary_.epoch()) return;
  const auto found = standbys_.find(from.id);
  const std::uint64_t trimmed = published_ - backlog_.size();
  if (found == standbys_.end() || found->second.join != ack.join ||
      (ack.missing && ack.progress.applied < trimmed)) {
    return output_.send_to_peer(member_.id(), from.index, peer::StartOver{ack.epoch, ack.join});
  }
  Standby& standby = found->second;
  standby.heard = now;
  standby.needs_after = std::max(standby.needs_after, ack.progress.applied);
  if (ack.whole) {
    if (!std::exchange(standby.whole, true) && !standby.awaited_from) {
      standby.to_apply = standby.to_store = {journal_.position(), now};
    }
    standby.progress.applied = std::max(standby.progress.applied, ack.progress.applied);
    standby.progress.stored = std::max(standby.progress.stored, ack.progress.stored);
    update_journal();
  }
  if (!ack.missing || ack.progress.applied >= published_) return;
  const auto first = backlog_.begin() + static_cast<std::ptrdiff_t>(ack.progress.applied - trimmed);
  const auto count = std::min<std::ptrdiff_t>(backlog_.end() - first, changes_per_frame);
  output_.send_to_peer(
      member_.id(), from.index,
      peer::Changes{ack.epoch, ack.progress.applied + 1, clock_.at(now), {first, first + count}});
}

void Standbys::review(bool may_add, Time now) {
  std::vector<BrokerId> fit;
  for (auto& [id, standby] : standbys_) {
    track_pace(standby, now);
    const Problem fault = fault_of(id, standby, now);
    const bool in_sync = roster_.known().has_standby(id);
    const bool is_welcome = in_sync || (may_add && has_stored_arrangement(id));
    // While the arbiter is down, one that is awaited could not be dropped again.
    if (!fault && is_welcome && standby.keeps_up && !standby.awaited_from && roster_.is_working())
      standby.awaited_from = journal_.position();
    if (!fault && is_welcome && standby.awaited_from && standby.progress.stored >= *standby.awaited_from)
      fit.push_back(id);
    if (fault) standby.keeps_up = false;
    if (fault && !may_be_named(id)) standby.awaited_from.reset();
    if (standby.announced ? !fault : !in_sync || fault) continue;
    standby.announced = !standby.announced;
    output_.say(standby.announced ? Severity::info : Severity::warning,
                standby.announced ? fmt::format("standby {} is in sync", peers_.name_of(id))
                                  : fmt::format("dropping standby {}: {}", peers_.name_of(id), *fault));
  }
  std::erase_if(standbys_, [now](const auto& entry) {
    return !entry.second.awaited_from && entry.second.heard + forget_after < now;
  });
  update_journal();
  if (!roster_.proposed() && fit != roster_.known().standbys) {
    roster_.swap({primary_.epoch(), 0, member_.id(), std::move(fit)}, now);
  }
}

void Standbys::track_pace(Standby& standby, Time now) const {
  if (standby.progress.applied >= standby.to_apply.first) {
    standby.keeps_up = standby.whole && standby.progress.stored != 0 &&
                       now - standby.to_apply.second <= lag_to_add &&
                       now - standby.to_store.second <= lag_to_add + timing::silence;
    standby.to_apply = {journal_.position(), now};
  }
  if (standby.progress.stored >= standby.to_store.first) standby.to_store = {journal_.position(), now};
}

Problem Standbys::fault_of(BrokerId id, const Standby& standby, Time now) const {
  const Peer* peer = peers_.find(id);
  if (peer == nullptr) return "another broker has its address";
  if (member_.is_alone()) return "it has been removed";
  if (peer->beat.leaving) return "it is stopping";
  if (peer->closed_at == never && peer->beat.process == standby.assurance.process &&
      now < standby.assured_until) {
    return {};
  }
  // Release 0.1 needs no assurance, and trusts its copy for a while after any word from the primary.
  const bool may_think_itself_in_sync = !member_.has_arbiter() && peer->closed_at == never &&
                                        now < standby.heard + timing::unarbitrated_drop &&
                                        now > peer->heard + 2 * timing::beat;
  if (may_think_itself_in_sync) return {};
  if (!peer->is_live) return peer->closed_at == never ? "it has gone silent" : "its connection closed";
  // Or a new process would count as in sync on the word of the old one.
  if (peer->beat.process != standby.process) return "it has restarted";
  if (!can_read_records(*peer)) return "it runs a release that cannot read the group's records";
  // One that is heard may itself hear nothing, and would then miss the news of its drop.
  const Duration patience = member_.has_arbiter() ? timing::silence : timing::unarbitrated_drop;
  if (now - standby.heard > patience) return "it has stopped acknowledging";
  if (now - standby.to_apply.second > patience) return "it has fallen behind";
  if (now - standby.to_store.second > timing::store_lag) return "its disk has fallen behind";
  return {};
}

peer::Assurance Standbys::assure(const Peer& peer, Time now) {
  const auto found = standbys_.find(peer.id);
  if (member_.has_arbiter() || found == standbys_.end() || !roster_.known().has_standby(peer.id)) return {};
  Standby& standby = found->second;
  const bool keeps_up = now - std::min(standby.heard, standby.to_apply.second) <= lag_to_assure &&
                        now - standby.to_store.second <= timing::store_lag - timing::unarbitrated_drop;
  if (keeps_up && standby.whole && peer.hello && peer.hello->process == standby.process &&
      peer.hello->sent != standby.assurance.since && can_read_records(peer)) {
    standby.assurance = {standby.process, peer.hello->sent};
    standby.assured_until = now + timing::unarbitrated_drop;
  }
  return standby.assurance;
}

bool Standbys::can_read_records(const Peer& peer) const {
  return peers_.consent_to(member_.group().revision, peer).answer == Consent::given;
}

bool Standbys::has_stored_arrangement(BrokerId id) const {
  const Peer* peer = peers_.find(id);
  const Arrangement& own = member_.membership().arrangement();
  return own.changes == 0 ||
         (peer != nullptr && peer->hello && peer->hello->standing.arrangement.rank() == own.rank());
}

bool Standbys::may_be_named(BrokerId id) const {
  const std::optional<Roster>& proposed = roster_.proposed();
  return roster_.known().has_standby(id) || (proposed && proposed->has_standby(id));
}

void Standbys::update_journal() {
  std::optional<Progress> slowest;
  for (const auto& [id, standby] : standbys_) {
    if (!standby.awaited_from) continue;
    const Progress others = slowest.value_or(standby.progress);
    slowest = {std::min(others.applied, standby.progress.applied),
               std::min(others.stored, standby.progress.stored)};
  }
  journal_.set_standbys(!standbys_.empty(), slowest);
}

bool Standbys::must_publish() const {
  return journal_.awaits_unpublished() || journal_.unpublished() >= changes_worth_a_frame;
}

void Standbys::publish(Time now) {
  std::vector<Change> changes = journal_.take_unpublished();
  for (auto first = changes.begin(); first != changes.end();) {
    const auto last = first + std::min<std::ptrdiff_t>(changes.end() - first, changes_per_frame);
    output_.publish(member_.id(),
                    peer::Changes{primary_.epoch(), published_ + 1, clock_.at(now), {first, last}});
    published_ += last - first;
    std::move(std::exchange(first, last), last, std::back_inserter(backlog_));
  }
  trim_backlog();
}

void Standbys::trim_backlog() {
  std::uint64_t needed = 0;
  for (const auto& [id, standby] : standbys_) {
    needed = std::max(needed, published_ - std::min(standby.needs_after, published_));
  }
  while (backlog_.size() > std::min<std::uint64_t>(needed, backlog_limit)) backlog_.pop_front();
}

void Standbys::forgive(Duration own_pause) {
  for (auto& [id, standby] : standbys_) {
    standby.heard += own_pause;
    standby.to_apply.second += own_pause;
    standby.to_store.second += own_pause;
  }
}

BrokerId Standbys::successor(std::uint64_t stored, Time now) const {
  for (const auto& [id, standby] : standbys_) {
    if (roster_.known().has_standby(id) && standby.whole && standby.progress.stored >= stored &&
        !fault_of(id, standby, now))
      return id;
  }
  return 0;
}

std::optional<Lag> Standbys::lag_of(BrokerId id, Time now) const {
  const auto found = standbys_.find(id);
  if (found == standbys_.end() || !found->second.whole) return std::nullopt;
  const Standby& standby = found->second;
  if (standby.progress.applied >= journal_.position()) return Lag{};
  return Lag{journal_.position() - standby.progress.applied, now - standby.to_apply.second};
}

BrokerId Standbys::stuck_on(Time now) const {
  if (roster_.is_working()) return 0;
  for (const auto& [id, standby] : standbys_) {
    if (may_be_named(id) && fault_of(id, standby, now)) return id;
  }
  return 0;
}

void Standbys::describe(std::vector<std::string>& notes, Time now) const {
  if (const BrokerId id = stuck_on(now); id != 0) {
    notes.push_back(fmt::format(
        "cannot commit, so leases will run out: it needs standby {} back, or the arbiter to drop it",
        peers_.name_of(id)));
  }
  for (const Peer* peer : peers_.others()) {
    const Consent consent = peers_.consent_to(member_.group().revision, *peer);
    if (consent.answer == Consent::refused && peer->is_live)
      notes.push_back("the group uses new options, which a standby must understand, and " + consent.obstacle);
  }
  if (roster_.known().standbys.empty() && !member_.is_alone() && now > started_ + timing::silence) {
    notes.emplace_back("no standby is in sync, so nobody could take over");
  }
}

}  // namespace baton::broker
