#include "client/core/majority/voters.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "common/base/text.h"

namespace baton::client {

Voters::Voters(Context& context, const std::vector<std::size_t>& group_sizes) : context_(context) {
  auto next = context.config.brokers.begin();
  for (const std::size_t size : group_sizes) {
    Config config = context.config;
    config.is_voter = true;
    config.brokers.assign(next, next + static_cast<std::ptrdiff_t>(size));
    voters_.emplace_back(std::move(config), context.now, next - context.config.brokers.begin());
    next += static_cast<std::ptrdiff_t>(size);
  }
}

std::size_t Voters::count_reachable() const {
  return std::count_if(voters_.begin(), voters_.end(),
                       [](const Voter& voter) { return voter.core.is_reachable(); });
}

std::pair<GroupCore&, Link> Voters::behind(Link link) {
  const auto voter = std::find_if(voters_.rbegin(), voters_.rend(),
                                  [link](const Voter& one) { return one.first_link <= link; });
  return {voter->core, link - voter->first_link};
}

void Voters::forget(std::size_t index, Id entry) {
  Voter& voter = voters_[index];
  voter.handlers.erase(entry);
  voter.losses.erase(entry);
  voter.core.cancel(entry);
  voter.core.release_unconfirmed(entry);
}

void Voters::tally(const std::vector<Id>& calls, std::size_t needed,
                   std::function<void(std::optional<Error>)> done) {
  struct Count {
    std::size_t needed;
    std::size_t spare;  // How many more may fail.
    std::function<void(std::optional<Error>)> done;
  };
  const auto made =
      static_cast<std::size_t>(std::count_if(calls.begin(), calls.end(), [](Id call) { return call != 0; }));
  if (made < needed) return done(no_majority());
  const auto count = std::make_shared<Count>(Count{needed, made - needed, std::move(done)});
  for (std::size_t index = 0; index < size(); ++index) {
    if (calls[index] == 0) continue;
    on_outcome(index, calls[index], [this, count](const Outcome& outcome) {
      if (!count->done || (outcome.error ? count->spare-- > 0 : --count->needed > 0)) return;
      const bool is_outage = outcome.error && outcome.error->code() == ErrorCode::unavailable;
      std::exchange(count->done, nullptr)(is_outage ? no_majority() : outcome.error);
    });
  }
}

void Voters::collect() {
  for (bool again = true; std::exchange(again, false);) {
    // Losses first, so that no vote is counted after it has ended.
    for (Voter& voter : voters_) {
      for (const Id entry : std::exchange(voter.core.output().lost, {})) {
        if (const auto handler = voter.losses.extract(entry)) handler.mapped()();
        again = true;
      }
    }
    for (Voter& voter : voters_) again = again || collect(voter);
  }
}

bool Voters::collect(Voter& voter) {
  Output& output = voter.core.output();
  for (auto& [link, frame] : output.frames)
    context_.output.frames.emplace_back(voter.first_link + link, std::move(frame));
  for (const Link link : output.reconnect) context_.output.reconnect.push_back(voter.first_link + link);
  std::ranges::move(output.log, std::back_inserter(context_.output.log));
  output.log.clear();
  output.frames.clear();
  output.reconnect.clear();
  if (output.outcomes.empty()) return false;
  for (Outcome& outcome : std::exchange(output.outcomes, {})) {
    const auto handler = voter.handlers.extract(outcome.call);
    if (handler.empty()) continue;
    voter.problem = outcome.error && outcome.error->code() != ErrorCode::busy ? outcome.error->what() : "";
    voter.denies = outcome.error && outcome.error->code() == ErrorCode::not_permitted;
    handler.mapped()(outcome);
  }
  return true;
}

bool Voters::is_denied() const {
  const std::size_t denials =
      std::count_if(voters_.begin(), voters_.end(), [](const Voter& voter) { return voter.denies; });
  return size() - denials < quorum();
}

Error Voters::no_majority(std::string_view why) const {
  std::string text = fmt::format("no majority: it takes {} of the {} brokers{}", quorum(), size(), why);
  for (const Voter& voter : voters_) {
    if (!voter.core.is_reachable()) {
      text += fmt::format("; {} does not answer", escaped(context_.config.brokers[voter.first_link]));
      if (!voter.core.problem().empty()) text += " (" + voter.core.problem() + ")";
    } else if (!voter.problem.empty()) {
      text += fmt::format("; {}: {}", escaped(context_.config.brokers[voter.first_link]), voter.problem);
    }
  }
  return {is_denied() ? ErrorCode::not_permitted : ErrorCode::no_majority, text};
}

}  // namespace baton::client
