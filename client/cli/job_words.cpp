#include "client/cli/job_words.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.h"
#include "common/base/time.h"
#include "common/wire/jobs.h"

namespace baton::cli {
namespace {

using Phrases = std::vector<std::string>;

void add_options(const JobInfo& job, Phrases& phrases) {
  if (job.priority != 0) phrases.push_back(fmt::format("priority {}", job.priority));
  if (job.supersede || job.preempt) phrases.emplace_back(job.preempt ? "preempt" : "supersede");
  if (job.once) phrases.push_back("once " + quoted(*job.once));
}

std::optional<Rate> rate_for(const LockInfo& lock, const WaiterInfo& waiter) {
  return lock.definition && lock.definition->rate ? lock.definition->rate : waiter.job.rate;
}

std::string holders_text(const LockInfo& lock) {
  if (lock.holders.empty()) return "no holder yet";
  const HolderInfo& first = lock.holders.front();
  std::string text = "held by " + quoted(first.label);
  if (lock.holders.size() > 1) text += fmt::format(" and {} more", lock.holders.size() - 1);
  if (first.preempted) text += ", which has been told to stop";
  return text;
}

}  // namespace

std::string rate_text(const Rate& rate) { return wire::format_rate({rate.count, rate.per.get()}); }

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string job_text(const HolderInfo& holder) {
  Phrases phrases;
  if (!holder.slots.empty())
    phrases.push_back((holder.slots.size() == 1 ? "slot " : "slots ") + escaped(joined(holder.slots, ",")));
  add_options(holder.job, phrases);
  if (holder.job.rate) phrases.push_back("rate " + rate_text(*holder.job.rate));
  if (holder.job.adopted) phrases.emplace_back("adopted");
  if (holder.preempted) phrases.emplace_back("told to stop");
  return joined(phrases, "; ");
}

std::string job_text(const LockInfo& lock, const WaiterInfo& waiter) {
  Phrases phrases;
  if (waiter.job.throttle) phrases.emplace_back("throttle");
  if (waiter.job.permits > 1U) phrases.push_back(fmt::format("{} permits", *waiter.job.permits));
  add_options(waiter.job, phrases);
  if (const std::optional<Rate> rate = rate_for(lock, waiter)) phrases.push_back("rate " + rate_text(*rate));
  if (lock.next_turn && &waiter == &lock.waiters.front())
    phrases.push_back("next turn in " + format_duration(*lock.next_turn));
  return joined(phrases, "; ");
}

std::string trouble_text(const Trouble& trouble) {
  Phrases phrases;
  if (trouble.revoked || trouble.evicted) phrases.emplace_back(trouble.revoked ? "revoked" : "evicted");
  if (trouble.disconnected) phrases.emplace_back("disconnected");
  if (trouble.silent) phrases.push_back("silent for " + format_duration(*trouble.silent));
  return fmt::format("{}, and passes on within {}", joined(phrases, " and "),
                     format_duration(trouble.passes_on));
}

std::string pause_text(const PauseInfo& pause) {
  return fmt::format("{} is paused by {}{}{}", pause.prefix.empty() ? "every name" : quoted(pause.prefix),
                     quoted(pause.label), pause.reason.empty() ? "" : ": ", escaped(pause.reason));
}

std::string obstacle_text(const LockInfo& lock, std::uint64_t session) {
  if (lock.pause) return pause_text(*lock.pause);
  const auto own = std::ranges::find(lock.waiters, session, &WaiterInfo::session);
  if (own == lock.waiters.end()) return holders_text(lock);

  Phrases phrases;
  const std::optional<Rate> rate = rate_for(lock, *own);
  const bool waits_for_rate = rate && (lock.next_turn || own->job.throttle);
  if (waits_for_rate) phrases.push_back("a turn under its rate of " + rate_text(*rate));
  if (!own->job.throttle && (!waits_for_rate || !lock.holders.empty())) phrases.push_back(holders_text(lock));
  if (own->limit && !lock.holders.empty() && lock.holders.front().limit) {
    std::uint32_t taken = 0;
    for (const HolderInfo& holder : lock.holders) taken += holder.job.permits.value_or(1);
    phrases.push_back(fmt::format("{} of {} permits taken and {} needed", taken, *own->limit,
                                  own->job.permits.value_or(1)));
  }
  phrases.push_back(fmt::format("place {} in the queue", own - lock.waiters.begin() + 1));
  const auto is_higher = [&own](const WaiterInfo& other) { return other.job.priority > own->job.priority; };
  if (const auto higher = std::ranges::count_if(lock.waiters, is_higher))
    phrases.push_back(fmt::format("behind {} of a higher priority", higher));
  return joined(phrases, ", ");
}

}  // namespace baton::cli
