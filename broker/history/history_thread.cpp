#include "broker/history/history_thread.h"

#include <utility>

namespace baton::broker {
namespace {

constexpr std::size_t questions_at_once = 32;
constexpr Duration tidying_interval = std::chrono::minutes(10);

Duration since_1970() {
  return std::chrono::floor<Duration>(std::chrono::system_clock::now().time_since_epoch());
}

}  // namespace

HistoryThread::HistoryThread(const std::filesystem::path& folder, HistorySettings settings,
                             HistoryStore::Warn warn)
    : settings_(settings), thread_([this, folder, warn = std::move(warn)](const std::stop_token& stop) {
        run(stop, folder, warn);
      }) {}

bool HistoryThread::is_ready() {
  const std::scoped_lock lock(mutex_);
  return batches_.empty();
}

void HistoryThread::submit(Chronicle::Batch batch, GroupTime now) {
  const std::scoped_lock lock(mutex_);
  batches_.emplace_back(std::move(batch), since_1970() - now.time_since_epoch());
  has_work_.notify_one();
}

bool HistoryThread::ask(wire::ListHistory query, Access access, std::function<void(Answer)> answered) {
  const std::scoped_lock lock(mutex_);
  if (questions_.size() == questions_at_once) return false;
  questions_.push_back({std::move(query), std::move(access), std::move(answered)});
  has_work_.notify_one();
  return true;
}

HistoryThread::Answer HistoryThread::answer(HistoryStore& store, const Question& question) const try {
  if (settings_.bytes == 0)
    return Refusal{wire::Code::not_ready, "it keeps no history, since --history-size is off"};
  return store.read(question.query, question.access, since_1970());
} catch (const BlockFileError& error) {
  return Refusal{wire::Code::storage, std::string("cannot read its history: ") + error.what()};
}

void HistoryThread::run(const std::stop_token& stop, const std::filesystem::path& folder,
                        const HistoryStore::Warn& warn) {
  HistoryStore store(folder, settings_, warn);
  const auto write = [&](const Chronicle::Batch& batch) {
    if (settings_.bytes != 0) store.write(batch, since_1970());
  };
  settings_.bytes != 0 ? write({}) : store.note_that_it_is_off(since_1970());
  for (;;) {
    std::unique_lock lock(mutex_);
    has_work_.wait_for(lock, stop, tidying_interval,
                       [this] { return !batches_.empty() || !questions_.empty(); });
    auto batches = std::exchange(batches_, {});
    std::optional<Question> question;
    if (!questions_.empty()) {
      question = std::move(questions_.front());
      questions_.pop_front();
    }
    const bool is_stopping = stop.stop_requested();
    lock.unlock();

    for (auto& [batch, lead] : batches) {
      for (auto& entries : batch) {
        for (wire::HistoryEntry& entry : entries) entry.began += lead;
      }
      write(batch);
    }
    if (is_stopping) return;
    if (question) question->answered(answer(store, *question));
    if (!question && batches.empty()) write({});
  }
}

}  // namespace baton::broker
