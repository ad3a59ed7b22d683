#pragma once

#include <shared_mutex>

#include "client/c/registry.h"
#include "client/c/result.h"
#include "client/runtime/inbox.h"
#include "client/src/named_options.h"
#include "client/src/operations.h"

namespace baton::c {

// A client as the C API shows it. It turns each call into one of the library's operations.
class Session {
 public:
  explicit Session(ClientOptions options)
      : client_(std::move(options)), inbox_(detail::Operations::engine_of(client_)) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { close(); }

  void submit(std::uint64_t tag, int call, detail::NamedOptions& given);
  void cancel(std::uint64_t tag);
  void close();

  [[nodiscard]] int fd() const { return inbox_.fd(); }
  std::unique_ptr<baton_result> next();

  // Null unless the number is a hold's.
  std::shared_ptr<Lock> find_lock(std::uint64_t id);
  void drop(std::uint64_t id);

 private:
  struct Held {
    Lock lock;
    std::optional<std::stop_callback<std::function<void()>>> on_loss;
  };

  struct Watched {
    Watch watch;
    std::stop_source dropped = {};
  };

  // A call that is being started.
  struct Call {
    std::uint64_t tag;
    detail::NamedOptions& given;
    std::stop_token cancel = {};
    std::shared_ptr<void> subject = {};  // It must outlive the operation.
  };

  void start_on_client(int kind, Call& call);
  void start_on_hold(int kind, Call& call);
  void acquire(Call& call);
  void read_watch(Call& call);
  std::stop_token cancellation_of(Call& call);
  AcquireOptions acquire_options_of(Call& call);

  // `make` gives the operation, and `describe` puts its value into the result.
  void run(Call& call, const auto& make, const auto& describe);
  void run(Call& call, const auto& make);
  void keep(Lock lock, bool has_slots, baton_result& result);
  void report_loss(std::uint64_t id, const Lock& lock);

  std::mutex close_mutex_;
  std::shared_mutex closing_;  // Shared while a call is using the client.
  Client client_;
  detail::Inbox<std::unique_ptr<baton_result>> inbox_;
  std::atomic<std::uint64_t> last_id_ = 0;
  Registry<Held> holds_;
  Registry<Watched> watches_;
  Registry<std::stop_source> cancellations_;  // By tag.
};

}  // namespace baton::c
