#pragma once

#include <mutex>
#include <vector>

#include "client/runtime/engine.h"

namespace baton::python {

// Where Python hears that jobs have finished. It calls take() whenever fd() is readable. Call all but post()
// with the GIL.
class Mailbox {
 public:
  enum class Kind : std::uint8_t {
    plain,    // The library's threads do all the work. It takes only one descriptor.
    reading,  // Its owner sends and reads for itself, within submit() and take().
    batching  // The same for an event loop, which sends one frame for all that its tasks ask in a turn.
  };

  explicit Mailbox(Kind kind);

  // For a blocking call. The one reading mailbox goes to whichever call finds it idle.
  static std::shared_ptr<Mailbox> for_one_job();

  [[nodiscard]] int fd() const { return epoll_ ? epoll_->get() : bell_.fd(); }
  [[nodiscard]] bool is_inherited() const { return generation_ != detail::fork_generation(); }

  // Each Job counts from when it is made until it is abandoned.
  void add_job() { ++jobs_; }
  void remove_job();

  void submit(const std::shared_ptr<detail::Engine>& engine, detail::Job& job);
  void post(std::uint64_t job);

  // The numbers of the jobs that have finished, if it is for an event loop.
  std::vector<std::uint64_t> take();

 private:
  void ring();

  const unsigned generation_ = detail::fork_generation();
  const bool may_batch_;
  Doorbell bell_;
  detail::Borrower epoll_;
  std::vector<std::weak_ptr<detail::Engine>> lenders_;
  std::size_t jobs_ = 0;

  std::mutex mutex_;
  std::vector<std::uint64_t> finished_;
  bool has_rung_ = false;
  bool is_taking_ = false;  // Then there is no need to ring.
};

}  // namespace baton::python
