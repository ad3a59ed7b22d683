// The operations that ask the primary about locks.
#include <algorithm>

#include "client/src/arguments.h"
#include "client/src/operations.h"

namespace baton::detail {

// Puts a listing together from its pages. A name with many waits has further pages of its own.
class Pages {
 public:
  explicit Pages(wire::List query) : query_(std::move(query)) {}

  [[nodiscard]] bool is_complete() const { return is_last_page_ && unfinished_ == rows_.size(); }

  [[nodiscard]] wire::List next_query() const {
    if (unfinished_ == rows_.size()) return query_;
    return {.prefix = rows_[unfinished_].name, .exact = true, .cursor = rows_[unfinished_].more};
  }

  void add(client::Outcome& outcome) {
    wire::Listing& page = listing_in(outcome);
    if (unfinished_ == rows_.size()) {
      std::ranges::move(page.locks, std::back_inserter(rows_));
      query_.cursor = page.cursor;
      is_last_page_ = page.cursor == 0;
    } else if (page.locks.empty()) {
      rows_[unfinished_].more = 0;
    } else {
      std::ranges::move(page.locks.front().claims, std::back_inserter(rows_[unfinished_].claims));
      rows_[unfinished_].more = page.locks.front().more;
    }
    while (unfinished_ < rows_.size() && rows_[unfinished_].more == 0)
      locks_.push_back(info_of(std::move(rows_[unfinished_++])));
    if (unfinished_ < rows_.size()) return;
    rows_.clear();
    unfinished_ = 0;
  }

  std::vector<LockInfo> take() { return std::move(locks_); }

 private:
  wire::List query_;
  std::vector<wire::LockRow> rows_;  // Those of the last page.
  std::size_t unfinished_ = 0;       // The first of them that lacks some waits.
  bool is_last_page_ = false;
  std::vector<LockInfo> locks_;
};

static client::Id ask_for_page(client::Core& core, const Pages& pages) {
  return core.group_for(client::Feature::oversight).query(pages.next_query());
}

Operation<std::uint64_t> Operations::connect(Client& client) {
  Enter enter(engine_of(client));
  client::Core& core = (co_await enter).core();
  const client::Outcome& outcome = co_await OutcomeOf(core.connect());
  co_return outcome.session;
}

Operation<bool> Operations::check(Client& client, std::string_view name, std::uint64_t token) {
  const std::string own_name = checked_name(name);
  Enter enter(engine_of(client));
  client::Core& core = (co_await enter).core();
  const client::Outcome& outcome = co_await OutcomeOf(core.check(own_name, token));
  co_return outcome.yes;
}

Operation<std::vector<LockInfo>> Operations::list(Client& client, std::string_view prefix) {
  Pages pages({0, checked_prefix(prefix)});
  Enter enter(engine_of(client));
  client::Core& core = (co_await enter).core();
  while (!pages.is_complete()) pages.add(co_await OutcomeOf(ask_for_page(core, pages)));
  co_return pages.take();
}

Operation<LockInfo> Operations::inspect(Client& client, std::string_view name) {
  LockInfo free{checked_name(name)};
  Pages pages({0, free.name, true});
  Enter enter(engine_of(client));
  client::Core& core = (co_await enter).core();
  while (!pages.is_complete()) pages.add(co_await OutcomeOf(ask_for_page(core, pages)));
  std::vector<LockInfo> locks = pages.take();
  co_return std::move(locks.empty() ? free : locks.front());
}

std::vector<LockInfo> sorted_by_name(std::vector<LockInfo> locks) {
  std::ranges::sort(locks, {}, &LockInfo::name);
  return locks;
}

}  // namespace baton::detail
