#pragma once

#include <utility>

#include "broker/replica/replica_output.h"

namespace baton::broker {

// The line to an arbiter that the group is about to use. A new request takes the place of the last.
class Candidate {
 public:
  explicit Candidate(ReplicaOutput& output) : output_(output) {}

  // Returns the number by which to take the reply.
  std::uint64_t ask(ArbiterRequest request) {
    request.call = ++calls_;
    output_.to_candidate = std::move(request);
    return calls_;
  }

  void receive(const ArbiterReply& reply) {
    if (reply.call == calls_) reply_ = reply;
  }

  std::optional<ArbiterReply> take(std::uint64_t call) {
    return reply_ && reply_->call == call ? std::exchange(reply_, std::nullopt) : std::nullopt;
  }

 private:
  ReplicaOutput& output_;
  std::uint64_t calls_ = 0;
  std::optional<ArbiterReply> reply_;
};

}  // namespace baton::broker
