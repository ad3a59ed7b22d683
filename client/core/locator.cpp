#include "client/core/locator.h"

#include <fmt/core.h>

#include <bit>

#include "common/base/text.h"
#include "common/wire/outbox.h"

namespace baton::client {
namespace {

// TCP takes minutes to notice that a host has rebooted or moved.
constexpr Duration reconnect_after = std::chrono::milliseconds(1500);

// A standby with no arbiter greets its clients when the primary falls silent. It needs their searches at the
// quickest pace, to take over while it still trusts its copy.
constexpr Duration brisk_after_greeting = std::chrono::seconds(2);

// Greetings can come in runs. This is well below the silence at which a standby alerts its clients.
constexpr Duration check_interval = std::chrono::milliseconds(100);

}  // namespace

Locator::Locator(Context& context)
    : context_(context),
      groups_(context.config.brokers),
      unanswered_since_(context.config.brokers.size(), context.now),
      seed_(std::bit_cast<std::array<std::uint64_t, 2>>(context.config.make_secret().bytes)[0]),
      last_search_(context.now) {}

Duration Locator::patience() const {
  return std::max(resend_interval, std::min(2 * round_trip_.get(), context_.config.session_timeout / 4));
}

Pace Locator::pace() const {
  return {patience(), std::min<Duration>(context_.config.session_timeout / 4, std::chrono::seconds(1)),
          seed_};
}

Duration Locator::pause_after(unsigned tries) const {
  const Pace pauses = pace();
  return backoff(pauses.first, tries - std::min(tries, 1U), pauses.longest, pauses.seed);
}

void Locator::send(Link link, wire::ClientFrame frame) {
  unanswered_since_[link] = std::min(unanswered_since_[link], context_.now);
  context_.output.frames.emplace_back(link, std::move(frame));
}

void Locator::heard(Link link) {
  unanswered_since_[link] = never;
  if (primary_ == link) is_primary_down_ = false;
}

void Locator::note_down(Link link) {
  groups_.note_down(link);
  if (primary_ == link) is_primary_down_ = true;
}

bool Locator::is_in_outage() const {
  return !primary_ || is_primary_down_ || silent_from() <= context_.now - outage_silence;
}

void Locator::greeted(Link link) {
  heard(link);
  ask(link);
  // It may be a standby that no longer hears the primary.
  if (last_primary_ != link) brisk_until_ = context_.now + brisk_after_greeting;
  if (!primary_ || primary_ == link || context_.now < next_check_) return;
  next_check_ = context_.now + check_interval;
  ask(*primary_);
}

void Locator::doubt(Link link) {
  if (primary_ == link) primary_.reset();
}

bool Locator::note_denial(Link link, const Error& error) {
  denials_.insert_or_assign(link, error);
  return denials_.size() == unanswered_since_.size();
}

bool Locator::consider(Link link, const wire::Report& report, bool has_session) {
  denials_.erase(link);
  has_met_relay_ = has_met_relay_ || report.is_relay;
  if (const std::optional<Link> other = groups_.note(link, report, context_.now)) ask(*other);
  const std::string broker = escaped(context_.config.brokers[link]);
  if (!report.primary) {
    doubt(link);
    problem_ = fmt::format("{} answers, but is not primary", broker);
    for (const std::string& note : report.notes) problem_ += ": " + printable(note);
    return false;
  }
  if (report.epoch.group == epoch_.group) {
    if (report.epoch.number < epoch_.number) {
      doubt(link);
      problem_ = fmt::format("{} is still in epoch {}, and this client has seen epoch {}", broker,
                             report.epoch.number, epoch_.number);
      return false;
    }
  } else if (link != last_primary_ && (has_session || silent_from() > context_.now)) {
    return false;  // Another group matters only if it has replaced ours, or ours is gone.
  }
  if (report.epoch != epoch_) searches_ = 1;
  primary_ = last_primary_ = link;
  epoch_ = report.epoch;
  revision_ = report.revision;
  is_primary_down_ = false;
  brisk_until_ = {};
  problem_.clear();
  if (std::exchange(is_missed_, false))
    context_.log(LogLevel::info, fmt::format("the broker is back, at {}", broker));
  return true;
}

void Locator::search(bool has_session, bool wants_session) {
  // A primary that answered the last search is in reach, though it may be unable to commit.
  const bool out_of_reach =
      !primary_ || unanswered_since_[*primary_] <= std::min(last_search_, context_.now - 2 * patience());
  // A client that was given only the standby's address knows nothing of the primary.
  const bool stranded = wants_session && out_of_reach && (unanswered_since_.size() > 1 || has_met_relay_);
  if (wants_session && out_of_reach && last_primary_ && !std::exchange(is_missed_, true)) {
    context_.log(LogLevel::warning, fmt::format("lost the broker at {}: looking for a primary",
                                                escaped(context_.config.brokers[*last_primary_])));
  }
  last_search_ = context_.now;
  if (!is_brisk()) ++searches_;
  const Time stale = context_.now - std::max(reconnect_after, 3 * patience());
  for (Link link = 0; link < unanswered_since_.size(); ++link) {
    const bool would_free_holds = has_session && context_.config.release_on_disconnect && link == primary_;
    if (unanswered_since_[link] <= stale && !would_free_holds) {
      context_.output.reconnect.push_back(link);
      unanswered_since_[link] = context_.now;
      doubt(link);
    }
    send(link, wire::Status{0, stranded});
  }
}

bool Locator::is_brisk() const { return last_search_ < brisk_until_ || groups_.has_conflict(last_search_); }

Time Locator::deadline() const {
  const Time next_search = last_search_ + pause_after(is_brisk() ? 0 : searches_);
  return groups_.has_conflict(context_.now) ? next_search : std::max(next_search, silent_from());
}

Time Locator::silent_from() const {
  if (!primary_) return context_.origin;
  const Time since = std::min(unanswered_since_[*primary_], lease_awaited_since_);
  return since == never ? never : since + patience();
}

std::string Locator::addresses() const {
  std::string brokers;
  for (const std::string& broker : context_.config.brokers) brokers += (brokers.empty() ? "" : ",") + broker;
  return escaped(brokers);
}

Error Locator::unavailable(Duration waited) const {
  if (!primary_ && !denials_.empty()) return denials_.begin()->second;
  std::string cure = problem_.empty() ? "Is batond running there?" : problem_;
  if (primary_ && !is_primary_down_ && unanswered_since_[*primary_] > context_.now - patience()) {
    cure = "The broker is up, but recovering, or waiting for its disk or its standby: see baton status";
  }
  return {ErrorCode::unavailable,
          fmt::format("no broker at {} answered within {}. {}", addresses(), format_duration(waited), cure)};
}

}  // namespace baton::client
