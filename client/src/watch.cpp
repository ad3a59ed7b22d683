#include <baton/watch.h>

#include "client/src/arguments.h"
#include "client/src/engine.h"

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
  if (!engine_ || engine_->is_inherited())
    throw Error(ErrorCode::closed, "the watch was moved from, or is the parent's");
  client::Outcome outcome = engine_->call(
      [&](Core& core) {
        return core.group_for(Feature::watches).watches().next(id_, detail::timeout_of(options));
      },
      options.cancel);
  if (outcome.replies.empty()) return std::nullopt;
  return detail::info_of(std::move(std::get<wire::Listing>(outcome.replies.front()).locks.front())).holders;
}

}  // namespace baton
