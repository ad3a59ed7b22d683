#include "broker/server/client_queues.h"

#include <fmt/core.h>

#include "broker/server/log.h"

namespace baton::broker {
namespace {

// libzmq's queue holds 256 frames, and must keep room for those that confirm leases.
constexpr std::size_t most_counted_frames = 128;

struct CountedFrame {
  std::string bytes;
  std::shared_ptr<std::atomic<std::size_t>> total;
  // Written last and read first. libzmq orders the hand-over too, but ThreadSanitizer cannot see that.
  std::atomic<std::size_t> share;
};

// On libzmq's thread.
void free_counted_frame(void* /*data*/, void* owner) {
  const std::unique_ptr<CountedFrame> frame(static_cast<CountedFrame*>(owner));
  const std::size_t share = frame->share;
  *frame->total -= share;
}

}  // namespace

bool ClientQueues::is_full(const ConnectionId& connection) {
  const auto found = queues_.find(connection);
  if (found == queues_.end()) return false;
  Queue& queue = found->second;
  if (*queue.bytes == 0) queue.reported = false;
  if (*queue.bytes < most_bytes_) return false;
  if (!std::exchange(queue.reported, true)) {
    log(Severity::warning,
        fmt::format(
            "a client is not reading: it gets no large replies while --max-queued-bytes {} wait for it",
            most_bytes_),
        Cause::client);
  }
  return true;
}

zmq::message_t ClientQueues::counted(const ConnectionId& connection, std::string bytes) {
  Queue& queue = queues_[connection];
  auto* frame = new CountedFrame{std::move(bytes), queue.bytes};
  zmq::message_t message(frame->bytes.data(), frame->bytes.size(), free_counted_frame, frame);
  const std::size_t share = std::max(frame->bytes.capacity(), most_bytes_ / most_counted_frames);
  *queue.bytes += share;
  frame->share = share;
  return message;
}

}  // namespace baton::broker
