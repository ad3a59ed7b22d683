// The operation that asks every member what it remembers.
#include <fmt/core.h>

#include "client/src/arguments.h"
#include "client/src/engine_slot.h"
#include "client/src/operations.h"
#include "common/base/text.h"

namespace baton::detail {
namespace {

constexpr std::size_t most_history_entries = 10'000'000;

wire::ListHistory checked_history_query(std::string_view prefix, const HistoryOptions& options) {
  wire::ListHistory query{0, options.exact ? checked_name(prefix) : checked_prefix(prefix), options.exact};
  if (options.since) query.since = options.since->get();
  if (options.until) query.until = options.until->get();
  if (query.until < Duration{} || (options.since && query.since <= query.until))
    refuse_if("since and until each say how long ago, so since must be the longer, and more than 0");
  if (options.last == 0 || options.last > most_history_entries)
    refuse_if(fmt::format("ask for the last 1 to {} entries", most_history_entries));
  return query;
}

Problem obstacle_to_asking(const wire::BrokerFrame& reply) {
  const auto* report = std::get_if<wire::Report>(&reply);
  if (report == nullptr) return "it did not answer";
  return report->revision < wire::Revision::release_0_2 ? Problem("it runs release 0.1, which keeps none")
                                                        : std::nullopt;
}

// Returns how many of them will be shown.
std::size_t take_entries(wire::HistoryPage& page, std::vector<wire::HistoryEntry>& into) {
  const auto count = std::ranges::count_if(page.entries, [](const wire::HistoryEntry& entry) {
    return entry.type == wire::HistoryEntry::Kind::hold || entry.type == wire::HistoryEntry::Kind::action;
  });
  std::ranges::move(page.entries, std::back_inserter(into));
  return static_cast<std::size_t>(count);
}

}  // namespace

Operation<Recollections> Operations::history(Client& client, std::string_view prefix,
                                             const HistoryOptions& options) {
  wire::ListHistory query = checked_history_query(prefix, options);
  Recollections all{.last = options.last};
  Enter enter(engine_of(client));
  const std::vector<std::string> addresses = client.slot_->brokers();
  client::GroupCore& group = (co_await enter).core().group_for(client::Feature::oversight);
  const client::Id survey = group.status();
  const std::vector<wire::BrokerFrame> reports = std::move((co_await OutcomeOf(survey)).replies);

  std::size_t group_size = 0;
  for (client::Link link = 0; link < reports.size(); ++link) {
    Problem problem = obstacle_to_asking(reports[link]);
    Recollections::Member member{addresses[link]};
    query.cursor = 0;
    for (std::size_t count = 0; !problem;) {
      try {
        const client::Id call = group.query(query, link);
        auto& page = reply_in<wire::HistoryPage>(co_await OutcomeOf(call));
        count += take_entries(page, member.entries);
        group_size = std::max<std::size_t>(group_size, page.members);
        query.cursor = page.cursor;
      } catch (const Error& error) {
        if (error.code() != ErrorCode::unavailable && error.code() != ErrorCode::storage) throw;
        problem = error.what();
      }
      if (query.cursor == 0 || count > all.last) break;
    }
    all.is_cut = all.is_cut || (!problem && query.cursor != 0);
    if (problem)
      all.notes.push_back(fmt::format("the history of {} is missing: {}", escaped(member.address), *problem));
    if (!problem || !member.entries.empty()) all.members.push_back(std::move(member));
  }
  if (all.members.empty()) throw Error(ErrorCode::unavailable, all.notes.front());
  if (group_size > addresses.size()) {
    all.notes.push_back(
        fmt::format("the group has {} members, and each keeps the history of its own time as primary: give "
                    "the addresses of all",
                    group_size));
  }
  all.is_whole = all.notes.empty() && query.since == Duration{};
  co_return all;
}

}  // namespace baton::detail
