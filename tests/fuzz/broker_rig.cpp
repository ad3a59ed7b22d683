#include "tests/fuzz/broker_rig.h"

#include "common/wire/codec.h"
#include "tests/fuzz/broker_values.h"
#include "tests/fuzz/driver.h"

namespace baton::fuzz {
namespace {

using namespace std::chrono_literals;

const Goal session_expiry("a session expired with holds");
const Goal ttl_expiry("a TTL ran out");
const Goal recovery("a recovery ended");
const Goal sharing("a name had several holders");

bool conflict(const std::vector<wire::ClaimRow>& holders) {
  std::size_t permits = 0;
  for (const wire::ClaimRow& holder : holders) permits += std::max(holder.job->terms.permits, 1U);
  return holders.size() > 1 && std::ranges::any_of(holders, [&](const wire::ClaimRow& holder) {
           return holder.shared != holders[0].shared || holder.limit != holders[0].limit ||
                  (!holder.shared && permits > std::max(holder.limit, 1U));
         });
}

// A pool that is redefined keeps its holders, so all that is sure is that they share no slot.
bool have_own_slots(const std::vector<wire::ClaimRow>& holders) {
  std::set<std::string> taken;
  return std::ranges::all_of(holders, [&](const wire::ClaimRow& holder) {
    return holder.limit != 0 && std::ranges::all_of(holder.job->slots, [&](const std::string& slot) {
             return taken.insert(slot).second;
           });
  });
}

void check_log_line(const std::string& line) {
  BATON_INVARIANT(is_one_plain_line(line));
  if (line.ends_with("its heartbeats stopped") && line.find("with 0") == line.npos) session_expiry.reach();
  if (line.starts_with("time is up")) ttl_expiry.reach();
  if (line.starts_with("recovered")) recovery.reach();
}

}  // namespace

Rig::Rig(Deliver deliver) : deliver_(std::move(deliver)) { restart(0s); }

void Rig::send(const broker::Route& route, wire::ClientFrame frame) {
  const auto* requests = std::get_if<wire::Requests>(&frame);
  const bool may_restore = requests != nullptr && !requests->items.empty() &&
                           std::holds_alternative<wire::ListHold>(requests->items.back()) && is_recovering();
  if (requests != nullptr) {
    for (const wire::Request& request : requests->items)
      if (const auto* define = std::get_if<wire::Define>(&request)) redefined_.insert(define->name);
  }
  replica_->receive(route, frame);
  check_holders(may_restore);
}

void Rig::settle() {
  for (int turns = 0;; ++turns) {
    BATON_INVARIANT(turns < 100);  // Or a real broker would spin.
    replica_->flush();
    carry_out();
    if (!write() && replica_->deadline() > now_) break;
    replica_->advance(now_);
  }
  check_holders(false);
}

// In a few turns, so that one timer can follow from another.
void Rig::pass(Duration time) {
  settle();
  const Time end = now_ + time;
  for (int turns = 0; now_ < end; ++turns) {
    now_ = turns < 3 ? std::min(end, replica_->deadline()) : end;
    replica_->advance(now_);
    settle();
  }
}

void Rig::restart(Duration downtime) {
  now_ += downtime;
  unwritten_.clear();
  written_ = 0;
  disk = Disk::working;
  excused_.clear();
  for (const std::string& name : ever_excused_) excused_[name] = SIZE_MAX;  // The conflict may be stored.
  replica_.emplace(
      broker::GroupConfig{
          .limits = {.sessions = 6, .claims = 24}, .process = 1, .wall_clock = [] { return 1'000'000; }},
      stored_, now_);
  settle();
}

void Rig::check_nothing_leaks() {
  disk = Disk::working;
  pass(2min);
  pass(3 * limits::longest_ttl);
  const wire::Report report = replica_->self().report();
  BATON_INVARIANT(report.primary && report.sessions == 0 && report.holds == 0 && report.waits == 0);
  BATON_INVARIANT(stored_.ledger.sessions.empty() && stored_.ledger.claims.empty());
}

// The decoders throw if the broker has said or stored what cannot be read back.
void Rig::carry_out() {
  broker::ReplicaOutput& output = replica_->output();
  for (const auto& [route, frame] : output.frames) deliver_(route, decode_broker_frame(encode(frame)));
  for (const auto& [severity, line, cause] : output.log) check_log_line(line);
  output.frames.clear();
  output.log.clear();
  if (auto batch = replica_->take_batch()) {
    broker::peer::decode(broker::peer::encode({1, broker::peer::Changes{.items = batch->changes}}));
    unwritten_.push_back(std::move(*batch));
  }
}

bool Rig::write() {
  if (unwritten_.empty() || disk == Disk::stalled) return false;
  if (disk == Disk::full) {
    replica_->store_progressed(written_, "the disk is full");
    return false;
  }
  for (broker::StoreBatch& batch : unwritten_) {
    if (batch.replaces_all) stored_.ledger = {};
    for (broker::Change& change : batch.changes) stored_.ledger.apply(std::move(change));
    stored_.clock = batch.clock;
    stored_.local = batch.local.value_or(stored_.local);
    written_ = batch.ticket;
  }
  unwritten_.clear();
  replica_->store_progressed(written_, {});
  return true;
}

bool Rig::is_recovering() const {
  return std::ranges::any_of(replica_->self().report().notes,
                             [](const std::string& note) { return note.starts_with("recovering"); });
}

std::vector<wire::ClaimRow> Rig::holders_of(const char* name) {
  wire::ClientFrame query = wire::List{.prefix = name, .exact = true};
  replica_->receive({"observer"}, query);
  auto& frames = replica_->output().frames;
  auto locks = std::move(std::get<wire::Listing>(frames.back().second).locks);
  frames.pop_back();
  if (locks.empty()) return {};
  std::erase_if(locks[0].claims, [](const wire::ClaimRow& row) { return row.token == 0; });
  return std::move(locks[0].claims);
}

// A recovering broker must believe a listed hold, and these clients lie. Nothing else may start a conflict,
// or add a holder to one.
void Rig::check_holders(bool may_restore) {
  if (excused_.empty() && replica_->self().report().holds < 2) return;
  for (const char* name : lock_names) {
    const std::vector<wire::ClaimRow> holders = holders_of(name);
    if (!conflict(holders) || (redefined_.contains(name) && have_own_slots(holders))) {
      if (holders.size() > 1) sharing.reach();
      excused_.erase(name);
      continue;
    }
    BATON_INVARIANT(may_restore || holders.size() <= excused_[name]);
    excused_[name] = holders.size();
    ever_excused_.insert(name);
  }
}

}  // namespace baton::fuzz
