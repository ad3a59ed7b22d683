#pragma once

#include "client/core/claim.h"
#include "client/core/link_user.h"

namespace baton::client {

class GroupCore;

// What only one group can do, and a majority refuses.
enum class Feature : std::uint8_t {
  semaphores,
  detached_holds,
  several_names,
  conversions,
  conditions,
  watches,
  jobs,
  oversight
};

// The whole client, less its sockets, threads and clock. The shell calls advance() with a fresh time, then
// makes calls and reports frames, then calls flush() and carries out output(). A call returns an id, and
// its Outcome comes later under that id. GroupCore and MajorityCore get the holds, and Reentry wraps either.
class Core : public LinkUser {
 public:
  virtual void flush() = 0;
  [[nodiscard]] virtual Time deadline() const = 0;

  virtual Id next_id() = 0;

  // The id of a granted acquire goes on to name its hold, and those after it the holds of `spec.also`.
  virtual Id acquire(ClaimSpec&& spec) = 0;
  virtual void cancel(Id call) = 0;
  virtual Id renew(Id hold, std::optional<Duration> ttl) = 0;
  virtual Id release(Id hold) = 0;
  virtual void release_unconfirmed(Id hold) = 0;
  [[nodiscard]] virtual Duration remaining(Id hold) = 0;
  [[nodiscard]] virtual bool is_lost(Id hold) = 0;

  // Both need a wait or a hold that has not ended. The spec has the present mode and TTL.
  [[nodiscard]] virtual const ClaimSpec& spec_of(Id claim) = 0;
  [[nodiscard]] virtual wire::Token token_of(Id hold) = 0;

  // Null unless one group granted the hold, and it has not been released.
  [[nodiscard]] virtual const Claim* find_hold(Id hold) = 0;

  // A majority throws for these three. A sleep ends the hold, and its outcome is that of a new acquire.
  virtual Id convert(Id hold, bool shared) = 0;
  virtual Id sleep(Id hold, const std::string& condition, std::optional<Duration> timeout) = 0;
  virtual Id notify(Id hold, const std::string& condition, bool all) = 0;

  virtual Id connect() = 0;
  virtual Id check(const std::string& name, wire::Token token) = 0;
  virtual Id status() = 0;

  // Throws an Error that says why, if there is no one group.
  virtual GroupCore& group_for(Feature feature) = 0;

  // Fails every wait. A detached grant that was on its way would outlast this client, so the shell goes on
  // until the time that gives_back_until() returns has passed, and only then closes.
  virtual void stop_waiting() = 0;
  [[nodiscard]] virtual Time gives_back_until() const = 0;

  // Fails every call and loses every hold. Only what tells the brokers so goes on, until is_closed().
  virtual void close() = 0;
  [[nodiscard]] virtual bool is_closed() const = 0;
};

}  // namespace baton::client
