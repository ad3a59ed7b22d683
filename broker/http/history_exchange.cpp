#include "broker/http/history_exchange.h"

#include "broker/http/wall_time.h"
#include "common/system/clock.h"

namespace baton::broker::http {
namespace {

// The thread also writes the history and answers clients, so further viewers wait their turn.
constexpr std::size_t questions_at_once = 2;
constexpr std::size_t answers_kept = 8;

}  // namespace

std::shared_ptr<const HistoryThread::Answer> HistoryExchange::page(const HistoryQuery& query, Time asked_at) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = slots_.find(query); known != slots_.end() && known->second.at >= asked_at)
    return known->second.answer;
  if (unanswered_ == questions_at_once || !ask(query)) return nullptr;
  ++unanswered_;
  slots_[query] = {};
  if (slots_.size() > answers_kept)
    slots_.erase(std::ranges::min_element(slots_, {}, [](const auto& one) { return one.second.at; }));
  return nullptr;
}

// The history takes `until` as an age, so it may give a few entries that are later.
bool HistoryExchange::ask(const HistoryQuery& query) {
  const Duration age =
      query.until != Duration{} ? std::max(wall_time() - query.until, Duration{}) : Duration{};
  const wire::ListHistory question{.prefix = query.name, .exact = true, .until = age, .cursor = query.cursor};
  return history_.ask(question, {}, [this, query](HistoryThread::Answer answer) {
    const std::scoped_lock lock(mutex_);
    slots_[query] = {std::make_shared<HistoryThread::Answer>(std::move(answer)), BootClock::now()};
    --unanswered_;
    answers_.ring();
  });
}

}  // namespace baton::broker::http
