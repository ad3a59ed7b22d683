#include "broker/server/message_guard.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>

#include "broker/server/log.h"

namespace baton::broker {
namespace {

constexpr Duration look_interval = std::chrono::milliseconds(100);
constexpr Duration suspect_interval = std::chrono::milliseconds(5);
constexpr std::size_t connections_per_look = 2000;

// libzmq may close the descriptor at any moment, and its number be used again. So this works on a copy.
void cut(int descriptor, std::uint64_t cookie) {
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) return;
  if (cookie_of(copy) == cookie) shutdown(copy, SHUT_RDWR);
  close(copy);
}

}  // namespace

void MessageGuard::note_message(int descriptor) {
  ++messages_;
  if (const auto found = watched_.find(descriptor); found != watched_.end()) found->second.has_message = true;
}

void MessageGuard::look(Time now) {
  if (now < next_look_) return;
  std::erase_if(suspects_, [this](const Suspect& suspect) { return judge(suspect); });

  // A new connection is given the benefit of the doubt, since its messages so far were not noted.
  for (const auto& [descriptor, cookie] : accepted_.take()) watched_[descriptor] = {cookie, 0, true};
  if (round_.empty()) {
    for (const auto& [descriptor, watched] : watched_) round_.push_back(descriptor);
  }
  for (std::size_t count = 0; count < connections_per_look && !round_.empty(); ++count) {
    examine(round_.back());
    round_.pop_back();
  }
  next_look_ = now + (suspects_.empty() ? look_interval : suspect_interval);
}

void MessageGuard::examine(int descriptor) {
  const auto found = watched_.find(descriptor);
  if (found == watched_.end()) return;
  Watched& watched = found->second;
  const std::uint64_t received = bytes_received_on(descriptor);
  const std::uint64_t unread =
      bytes_unread_on(descriptor);  // What libzmq has yet to read may be whole messages.
  if (cookie_of(descriptor) != watched.cookie) {
    watched_.erase(found);
  } else if (std::exchange(watched.has_message, false)) {
    watched.counted_from = received;
    std::erase_if(suspects_,
                  [descriptor](const Suspect& suspect) { return suspect.descriptor == descriptor; });
  } else if (received > watched.counted_from + unread + most_bytes_ &&
             std::ranges::count(suspects_, descriptor, &Suspect::descriptor) == 0) {
    suspects_.push_back({descriptor, watched.cookie, drains_, messages_});
  }
}

// Returns whether the case is closed. The bytes may be whole messages that the loop has yet to read, so it
// must first have given every connection a turn.
bool MessageGuard::judge(const Suspect& suspect) {
  const auto found = watched_.find(suspect.descriptor);
  if (found == watched_.end() || found->second.cookie != suspect.cookie || found->second.has_message)
    return true;
  if (drains_ == suspect.drains && messages_ - suspect.messages <= 2 * watched_.size()) return false;
  cut(suspect.descriptor, suspect.cookie);
  watched_.erase(found);
  log(Severity::warning,
      fmt::format("closed a connection that sent over {} bytes without ending a message", most_bytes_),
      Cause::client);
  return true;
}

}  // namespace baton::broker
