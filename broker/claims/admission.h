#pragma once

#include "broker/claims/claim_store.h"
#include "broker/claims/recovery.h"
#include "broker/jobs/rates.h"

namespace baton::broker {

// Decides whether a claim is valid and within the broker's limits. Whose turn it is does not matter here.
class Admission {
 public:
  Admission(const Limits& limits, const LockTable& table, Sessions& sessions, const ClaimStore& store,
            const Journal& journal, const Recovery& recovery, const Facts& facts,
            const Definitions& definitions)
      : limits_(limits),
        table_(table),
        sessions_(sessions),
        store_(store),
        journal_(journal),
        recovery_(recovery),
        facts_(facts),
        definitions_(definitions) {}

  // Answers a request that it does not accept, unless its session has been evicted.
  bool accept(Session& session, const wire::Acquire& request);

  // It rests on a fact that may not have committed, so send it with Commit::stored.
  [[nodiscard]] std::optional<Refusal> refusal_as_done(const std::string& name,
                                                       const wire::JobTerms& job) const;
  [[nodiscard]] std::optional<Refusal> refusal_of_weight(const Session& session, std::size_t weight) const;
  [[nodiscard]] std::optional<Refusal> refusal_of_count(std::size_t in_session, std::size_t in_all) const;
  [[nodiscard]] std::optional<Refusal> refusal_of_renewal(const Claim& hold, Duration ttl) const;

  // Whether a handle may still renew, adopt or repeat it.
  [[nodiscard]] bool may_continue(const Claim& hold, GroupTime now) const {
    return !hold.details->evicted && !recovery_.may_have_passed_on(hold, now);
  }

  // Whether a client that does not know of its hold may be told of it, without queueing again.
  [[nodiscard]] bool may_tell_of(const Claim& hold, GroupTime now) const {
    return !recovery_.is_blind(now) && !recovery_.may_have_passed_on(hold, now);
  }
  [[nodiscard]] std::optional<Refusal> refusal_of_adoption(GroupTime now) const;

 private:
  [[nodiscard]] std::optional<Refusal> refusal_of(const Session& session, const wire::Acquire& request) const;
  [[nodiscard]] std::optional<Refusal> refusal_of_job(const Session& session, const std::string& name,
                                                      const wire::Terms& terms) const;
  [[nodiscard]] std::optional<Refusal> refusal_of_kind(const std::string& name, Kind kind) const;
  [[nodiscard]] std::optional<Refusal> refusal_of_duration(Duration duration) const;

  const Limits& limits_;
  const LockTable& table_;
  Sessions& sessions_;
  const ClaimStore& store_;
  const Journal& journal_;
  const Recovery& recovery_;
  const Facts& facts_;
  const Definitions& definitions_;
};

}  // namespace baton::broker
