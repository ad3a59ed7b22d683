#include "broker/server/history_desk.h"

#include "broker/server/log.h"

namespace baton::broker {
namespace {

constexpr Duration batch_interval = std::chrono::milliseconds(100);

}  // namespace

HistoryDesk::HistoryDesk(const Settings& settings, Replica& replica, const Doorbell& wake_loop)
    : replica_(replica),
      wake_loop_(wake_loop),
      thread_(settings.data, settings.history,
              [](const std::string& line) { log(Severity::warning, line); }) {
  if (settings.history.bytes != 0) replica.chronicle().switch_on();
}

// While the disk is behind, the entries stay in the core, which bounds them.
void HistoryDesk::submit_and_ask(Time now) {
  if (replica_.chronicle().has_news()) {
    next_batch_at_ = now + batch_interval;
    if (thread_.is_ready()) thread_.submit(replica_.chronicle().take(), replica_.group_time());
  }
  // A question must see every entry before it, so it is dropped until then. Its client asks again.
  for (HistoryQuestion& question : std::exchange(replica_.output().history_questions, {})) {
    if (!replica_.chronicle().has_news()) ask(std::move(question));
  }
}

void HistoryDesk::ask(HistoryQuestion question) {
  if (asking_.contains(question.route)) return;
  const auto answered = [this, route = question.route, call = question.query.call,
                         members = question.members](HistoryThread::Answer answer) {
    const std::scoped_lock lock(mutex_);
    if (auto* page = std::get_if<wire::HistoryPage>(&answer)) {
      page->members = static_cast<std::uint32_t>(members);
      answers_.emplace_back(route, std::move(*page));
    } else {
      answers_.emplace_back(
          route, wire::Refused{std::get<Refusal>(answer).code, std::get<Refusal>(answer).text, call});
    }
    wake_loop_.ring();
  };
  if (thread_.ask(std::move(question.query), std::move(question.access), answered))
    asking_.insert(question.route);
}

void HistoryDesk::collect() {
  const std::scoped_lock lock(mutex_);
  for (auto& [route, frame] : std::exchange(answers_, {})) {
    asking_.erase(route);
    replica_.output().send(route, std::move(frame));
  }
}

void HistoryDesk::close() {
  thread_.submit(replica_.chronicle().take(), replica_.group_time());
  thread_.stop();
}

}  // namespace baton::broker
