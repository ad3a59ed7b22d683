#pragma once

#include <set>

#include "client/core/context.h"

namespace baton::client {

// When a hold ends by its TTL. A renewal that asks for less time counts at once, since the broker may already
// have acted on it. One that asks for more counts only when the broker has confirmed it.
class Ttl {
 public:
  struct Renewal {
    Duration length{};
    Time ends;
  };

  // A length of zero means that the hold has no TTL.
  void start(Duration length, Time granted) {
    confirmed_ = {length, length == Duration{} ? never : granted + less_drift(length)};
  }

  [[nodiscard]] Duration length() const { return unanswered_.empty() ? confirmed_.length : last_asked_; }
  [[nodiscard]] Time ends() const {
    return unanswered_.empty() ? confirmed_.ends : std::min(confirmed_.ends, *unanswered_.begin());
  }

  // Each renewal must later be passed to one of the three functions below, in the order of asking.
  Renewal ask(Duration length, Time now) {
    last_asked_ = length;
    return {length, *unanswered_.insert(now + less_drift(length))};
  }

  void confirm(const Renewal& renewal) {
    forget(renewal);
    confirmed_ = renewal;
  }

  // The broker has certainly not acted on it.
  void forget(const Renewal& renewal) { unanswered_.erase(unanswered_.find(renewal.ends)); }

  // Nobody knows whether the broker has acted on it.
  void assume_the_worst(const Renewal& renewal) {
    forget(renewal);
    if (renewal.ends < confirmed_.ends) confirmed_ = renewal;
  }

 private:
  Renewal confirmed_{{}, never};
  std::multiset<Time> unanswered_;
  Duration last_asked_{};
};

// Whether this error of a renewal is the broker's word that it has changed nothing.
inline bool is_refusal(const Error& error) {
  const ErrorCode code = error.code();
  return code == ErrorCode::invalid_argument || code == ErrorCode::limit_exceeded ||
         code == ErrorCode::storage;
}

}  // namespace baton::client
