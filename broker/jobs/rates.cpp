#include "broker/jobs/rates.h"

namespace baton::broker {
namespace {

FactRecord turn_record(std::uint64_t key, const std::string& name, fact::Turn turn, const std::string& user) {
  return {key, name, turn, turn.committed == GroupTime{} ? GroupTime{} : turn.committed + turn.span, user};
}

}  // namespace

// A grant whose commit was never recorded can have committed until now.
void Rates::start(GroupTime now) {
  recovered_at_ = now;
  for (const auto& [key, record] : facts_.all()) {
    const auto* turn = std::get_if<fact::Turn>(&record.fact);
    if (turn == nullptr) continue;
    if (turn->committed == GroupTime{})
      facts_.put(turn_record(key, record.name, {now, turn->span}, record.user));
    Log& log = logs_[record.name];
    log.widest = {log.widest.count + 1, std::max(log.widest.span, turn->span)};
    ++log.stored_count;
    log.committed.push_back(turn->committed);
  }
  for (auto& [name, log] : logs_) {
    std::ranges::sort(log.committed);
    set_timer(name, log);
  }
}

std::vector<Rates::Use> Rates::find_uses(const Claim& claim) const {
  std::vector<Use> uses;
  all_parts(claim, [&](const Claim& part) {
    if (const wire::Rate rate = definitions_.rate_of(part.entry->name, part.job()))
      uses.push_back({part.entry->name, rate});
    return true;
  });
  return uses;
}

// It is `group_never` while that depends on a grant that has yet to commit.
GroupTime Rates::ready_at(const Use& use) const {
  GroupTime ready;
  if (!is_first_epoch_ && use.rate.span <= longest_unstored_span) ready = recovered_at_ + use.rate.span;
  const auto found = logs_.find(use.name);
  if (found == logs_.end()) return ready;
  const Log& log = found->second;
  if (log.uncommitted >= use.rate.count) return group_never;
  const std::size_t room = use.rate.count - log.uncommitted;
  if (log.committed.size() < room) return ready;
  return std::max(ready,
                  log.committed[log.committed.size() - room] + std::min(use.rate.span, log.widest.span));
}

bool Rates::allows(const Claim& wait, GroupTime now) {
  for (const Use& use : uses_of(wait)) {
    const GroupTime ready = ready_at(use);
    if (ready <= now) continue;
    Log& log = logs_[use.name];
    log.look_at = ready;
    set_timer(use.name, log);
    return false;
  }
  return true;
}

Duration Rates::delay_of(const Claim& wait, GroupTime now) const {
  Duration delay{};
  if (recovered_at_ == group_never) return delay;
  for (const Use& use : uses_of(wait)) {
    const GroupTime ready = ready_at(use);
    delay = std::max(delay, ready == group_never ? use.rate.span : ready - now);
  }
  return delay;
}

Commit Rates::count(const std::vector<Use>& uses, Commit commit, const Session& session, GroupTime now) {
  const std::string& user = session.record().key;
  std::vector<std::uint64_t> keys;  // Of the stored records, or 0.
  for (const Use& use : uses) {
    const bool is_stored = use.rate.span > longest_unstored_span;
    if (is_stored) commit = Commit::stored;
    keys.push_back(is_stored ? facts_.put(turn_record(0, use.name, {.span = use.rate.span}, user)) : 0);
    Log& log = logs_[use.name];
    log.widest = {std::max(log.widest.count, use.rate.count), std::max(log.widest.span, use.rate.span)};
    if (is_stored) log.stored_count = std::max<std::size_t>(log.stored_count, use.rate.count);
    ++log.uncommitted;
  }
  journal_.after(commit, now, [this, uses, keys, user](GroupTime committed) {
    for (std::size_t index = 0; index < uses.size(); ++index) {
      const auto& [name, rate] = uses[index];
      if (keys[index] != 0) facts_.put(turn_record(keys[index], name, {committed, rate.span}, user));
      note_commit(name, committed);
    }
  });
  return commit;
}

void Rates::trim(Log& log, GroupTime now) {
  for (auto& grants = log.committed; !grants.empty(); grants.pop_front()) {
    if (grants.size() <= log.widest.count && grants.front() + log.lifetime() > now) return;
  }
}

void Rates::note_commit(const std::string& name, GroupTime committed) {
  Log& log = logs_.at(name);
  --log.uncommitted;
  // The stored times are from another broker's clock, which may have been ahead.
  log.committed.push_back(log.committed.empty() ? committed : std::max(committed, log.committed.back()));
  trim(log, committed);
  set_timer(name, log);
  table_.look_again(name);
}

// A log is forgotten a span after its last grant.
void Rates::set_timer(const std::string& name, Log& log) {
  GroupTime due = log.look_at;
  if (due == group_never && log.uncommitted == 0 && !log.committed.empty())
    due = log.committed.back() + log.lifetime();
  if (due == log.timer) return;
  timers_.erase({log.timer, name});
  if (due != group_never) timers_.emplace(due, name);
  log.timer = due;
}

void Rates::run_timers(GroupTime now) {
  while (deadline() <= now) {
    const std::string name = std::move(timers_.extract(timers_.begin()).value().second);
    Log& log = logs_.at(name);
    log.timer = log.look_at = group_never;
    table_.look_again(name);
    trim(log, now);
    if (log.uncommitted == 0 && log.committed.empty()) {
      logs_.erase(name);
    } else {
      set_timer(name, log);
    }
  }
}

}  // namespace baton::broker
