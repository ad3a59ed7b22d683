#include "tests/sim/job_checks.h"

namespace baton::sim {

void JobChecks::granted_under(wire::Rate rate, Time earliest, Time latest) {
  turns_.emplace_back(earliest, latest);
  const Duration span = rate.span - rate.span / 100;  // The broker's clock may be fast.
  for (const auto& [start, unused] : turns_) {
    const auto is_inside = [start = start, span](const auto& turn) {
      return turn.first >= start && turn.second < start + span;
    };
    const auto inside = std::ranges::count_if(turns_, is_inside);
    if (inside > rate.count) {
      throw Violation("rate", fmt::format("{} grants within {}, under a rate of {}", inside,
                                          format_duration(span), wire::format_rate(rate)));
    }
  }
  if (turns_.size() <= rate.count) return;
  log_.count(Path::rate_reached, latest - turns_[turns_.size() - 1 - rate.count].first < rate.span * 11 / 10);
}

void JobChecks::granted(const client::ClaimSpec& spec, Time asked_at, Time now, bool may_be_forgotten) {
  const auto is_paused = [this](const std::string& name) { return name.starts_with(pause.name); };
  if (asked_at <= pause.from || asked_at >= pause.until || may_be_forgotten) return;
  if (!is_paused(spec.terms.name) && std::ranges::none_of(spec.also, is_paused)) return;
  log_.count(Path::paused_wait);
  if (now < pause.until) throw Violation("pause", spec.names() + " was granted while it was paused");
}

void JobChecks::started(const std::string& key, wire::Token token) {
  last_started_[key] = std::max(last_started_[key], token);
  check_once(key);
}

void JobChecks::confirmed(const std::string& key, wire::Token token) {
  confirmed_.emplace(key, token);
  check_once(key);
}

void JobChecks::skipped(const std::string& key) {
  log_.count(Path::already_done);
  if (!finished_.contains(key))
    throw Violation("once", "job " + key + " was skipped, though none has finished");
}

void JobChecks::check_once(const std::string& key) const {
  const auto success = confirmed_.find(key);
  if (success == confirmed_.end() || last_started_.at(key) <= success->second) return;
  throw Violation("once", fmt::format("job {} succeeded with token {}, and ran again with {}", key,
                                      success->second, last_started_.at(key)));
}

}  // namespace baton::sim
