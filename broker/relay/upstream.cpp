#include "broker/relay/upstream.h"

#include <fmt/core.h>

#include "common/base/flag_names.h"
#include "common/base/text.h"

namespace baton::relay {
namespace {

// However many clients search, the members are asked no more often than this.
constexpr Duration least_search_gap = std::chrono::milliseconds(100);

// A broker may greet a new connection twenty times over, and each client need only hear of it once.
constexpr Duration least_change_gap = std::chrono::milliseconds(150);

constexpr std::size_t window_bytes = std::size_t{128} << 10;

}  // namespace

void Upstream::receive(Link link, wire::BrokerFrame frame) {
  locator_.heard(link);
  if (auto* deliveries = std::get_if<wire::Deliveries>(&frame)) {
    std::ranges::move(deliveries->parcels, std::back_inserter(deliveries_));
  } else if (auto* report = std::get_if<wire::Report>(&frame)) {
    take(link, std::move(*report));
  } else if (const auto* refused = std::get_if<wire::Refused>(&frame)) {
    // Bundles still go to a broker that has removed this relay's key, so that holders hear of their eviction.
    const Error error = client::error_for(refused->code, refused->text);
    refused->code == wire::Code::not_permitted ? locator_.note_problem(error.what()) : garbled(link, error);
  }
}

void Upstream::take(Link link, wire::Report report) {
  if (report.revision < wire::Revision::release_0_2) {
    return garbled(link, {ErrorCode::protocol,
                          fmt::format("{} runs release {}, which cannot serve a relay: upgrade it",
                                      escaped(context_.config.brokers[link]), printable(report.version))});
  }
  const bool had_primary = locator_.primary() == link;
  if (!locator_.consider(link, report, /*has_session=*/false)) return;
  const bool may_be_reconnected =
      std::exchange(is_greeted_, false) && context_.now >= changed_at_ + least_change_gap;
  if (report.epoch != report_.epoch) {
    context_.log(LogLevel::info, fmt::format("relaying to {}, the primary in epoch {}",
                                             escaped(context_.config.brokers[link]), report.epoch.number));
  }
  if (!had_primary || report.epoch != report_.epoch || may_be_reconnected) {
    has_changed_ = true;
    changed_at_ = context_.now;
    bytes_read_ = bytes_sent_;
  }
  if (const auto asked = sent_before_status_.find(report.call); asked != sent_before_status_.end()) {
    locator_.note_round_trip(context_.now - context_.time_of(wire::Stamp(report.call)));
    bytes_read_ = std::max(bytes_read_, asked->second);
    sent_before_status_.erase(sent_before_status_.begin(), std::next(asked));
    ++window_;
  }
  report_ = std::move(report);
}

void Upstream::greeted(Link link) {
  is_greeted_ = is_greeted_ || locator_.primary() == link;
  locator_.greeted(link);
}

void Upstream::note_problem(Link /*link*/, std::string problem) {
  locator_.note_problem(with_flag_names(std::move(problem)));
}

void Upstream::garbled(Link link, const Error& error) {
  locator_.doubt(link);
  note_problem(link, error.what());
}

void Upstream::send(wire::Bundle bundle) {
  const std::optional<Link> primary = locator_.primary();
  if (!primary) return;
  for (const wire::Parcel& parcel : bundle.parcels) bytes_sent_ += parcel.frame.size();
  locator_.send(*primary, std::move(bundle));
}

void Upstream::flush(bool is_wanted) {
  constexpr std::size_t most_unanswered = 1024;
  if (deadline() <= context_.now) {
    must_check_ = false;
    locator_.search(/*has_session=*/false, is_wanted);
  } else if (locator_.primary() && bytes_sent_ >= bytes_asked_about_ + window_bytes) {
    locator_.ask(*locator_.primary());
  }
  // Each Status is numbered by its time, so that its answer gives the round trip too.
  for (auto& [link, frame] : context_.output.frames) {
    auto* status = std::get_if<wire::Status>(&frame);
    if (status == nullptr) continue;
    status->call = context_.stamp_of(context_.now).count();
    sent_before_status_.try_emplace(status->call, bytes_asked_about_ = bytes_sent_);
    if (sent_before_status_.size() > most_unanswered) sent_before_status_.erase(sent_before_status_.begin());
  }
}

Time Upstream::check_at() const { return must_check_ ? locator_.last_search() + least_search_gap : never; }

Time Upstream::deadline() const { return std::min(locator_.deadline(), check_at()); }

std::optional<std::string> Upstream::outage() const {
  if (!locator_.is_in_outage()) return std::nullopt;
  return fmt::format("this relay reaches no primary at {}. {}", locator_.addresses(),
                     locator_.problem().empty() ? "Is batond running there?" : locator_.problem());
}

Time Upstream::settled_at() const { return conflict() ? Time{} : locator_.groups().settled_at(); }

std::optional<Error> Upstream::conflict() const {
  if (!locator_.groups().has_conflict(context_.now)) return std::nullopt;
  return locator_.groups().conflict();
}

}  // namespace baton::relay
