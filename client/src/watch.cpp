#include <baton/watch.h>

#include "client/src/arguments.h"
#include "client/src/operations.h"

namespace baton {

using client::Core;
using client::Feature;

Watch& Watch::operator=(Watch&& other) noexcept {
  Watch taken(std::move(other));
  std::swap(engine_, taken.engine_);
  std::swap(id_, taken.id_);
  return *this;
}

Watch::~Watch() {
  if (!engine_ || engine_->is_inherited()) return;
  engine_->tell([this](Core& core) { core.group_for(Feature::watches).watches().remove(id_); });
}

std::optional<std::vector<HolderInfo>> Watch::next(const WaitOptions& options) {
  return detail::Operations::next(*this, options).wait();
}

namespace detail {

Operation<Watch> Operations::watch(Client& client, std::string_view name) {
  const std::string own_name = checked_name(name);
  std::shared_ptr<Engine> engine = engine_of(client);
  Enter enter(engine);
  client::GroupCore& group = (co_await enter).core().group_for(Feature::watches);
  co_await OutcomeOf(group.connect());
  const client::Id id = group.watches().add(own_name);
  co_await OutcomeOf(id);
  co_return Watch(std::move(engine), id);
}

Operation<std::optional<std::vector<HolderInfo>>> Operations::next(Watch& watch, const WaitOptions& options) {
  if (!watch.engine_ || watch.engine_->is_inherited())
    throw Error(ErrorCode::closed, "the watch was moved from, or is the parent's");
  const std::optional<Duration> timeout = timeout_of(options);
  Enter enter(watch.engine_, options.cancel);
  client::GroupCore& group = (co_await enter).core().group_for(Feature::watches);
  client::Outcome& outcome = co_await OutcomeOf(group.watches().next(watch.id_, timeout));
  if (outcome.replies.empty()) co_return std::nullopt;
  co_return info_of(std::move(std::get<wire::Listing>(outcome.replies.front()).locks.front())).holders;
}

}  // namespace detail
}  // namespace baton
