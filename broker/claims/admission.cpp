#include "broker/claims/admission.h"

#include <fmt/core.h>

#include "common/base/text.h"

namespace baton::broker {

bool Admission::accept(Session& session, const wire::Acquire& request) {
  if (session.is_evicted()) return false;
  std::optional<Refusal> refusal = refusal_of(session, request);
  if (!refusal) return true;
  const Commit commit = refusal->code == wire::Code::already_done ? Commit::stored : Commit::plain;
  sessions_.send(session, commit, denial(request.id, std::move(*refusal)));
  return false;
}

std::optional<Refusal> Admission::refusal_of(const Session& session, const wire::Acquire& request) const {
  const wire::Terms& terms = request.terms;
  if (auto refusal = refusal_for(wire::Code::invalid, problem_with_terms(terms, request.also)))
    return refusal;
  const std::size_t names = 1 + request.also.size();
  const Kind kind = kind_of(terms, 0);
  for (std::size_t part = 0; part < names; ++part) {
    if (session.claims.find(request.id + part) != nullptr ||
        (terms.handle && store_.find(terms.handle) != nullptr))
      return Refusal{wire::Code::invalid, "this id or handle is in use: give each acquire a new one"};
    const std::string& name = name_of(request, part);
    if (auto refusal =
            terms.job || !definitions_.empty() ? refusal_of_job(session, name, terms) : std::nullopt)
      return refusal;
    if (auto refusal = refusal_of_kind(name, kind)) return refusal;
  }
  if (auto refusal = refusal_of_weight(session, names * kind.units)) return refusal;
  if (auto refusal = refusal_of_duration(std::max(terms.ttl, terms.min_hold))) return refusal;
  if (terms.handle || terms.min_hold != Duration{}) return journal_.storage_refusal();
  return std::nullopt;
}

std::optional<Refusal> Admission::refusal_of_job(const Session& session, const std::string& name,
                                                 const wire::Terms& terms) const {
  const wire::JobTerms& job = *terms.job;
  if (job.adopts) return Refusal{wire::Code::invalid, "an adoption needs a handle, and cannot sleep"};
  if (auto refusal = refusal_for(wire::Code::invalid, definitions_.obstacle_to(name, terms))) return refusal;
  if (auto refusal = refusal_as_done(name, job)) return refusal;
  const bool adds_fact = !job.once_key.empty() || job.newest != wire::Newest::no ||
                         definitions_.rate_of(name, &job).span > longest_unstored_span;
  return adds_fact ? facts_.refusal_of_more(session) : std::nullopt;
}

std::optional<Refusal> Admission::refusal_as_done(const std::string& name, const wire::JobTerms& job) const {
  if (job.once_key.empty() || facts_.success_of(name, job.once_key) == 0) return std::nullopt;
  return Refusal{wire::Code::already_done,
                 fmt::format("{} has already succeeded for {}", quoted(name), quoted(job.once_key))};
}

// All users of a name must give the same limit, unless a definition gives it for them. During a recovery the
// table may be out of date, so nobody is refused, and the table keeps the two kinds apart.
std::optional<Refusal> Admission::refusal_of_kind(const std::string& name, Kind kind) const {
  if (recovery_.is_running() || (kind.mode != Mode::permit && !store_.has_had_permits())) return std::nullopt;
  const Entry* entry = table_.find(name);
  if (entry == nullptr || !takes_room(kind) || definitions_.pool_size(name) != 0) return std::nullopt;
  const Claim* user = entry->holders != 0 ? entry->first_holder : first_wait(*entry);
  if (user == nullptr || !takes_room(user->kind) || user->kind.limit == kind.limit) return std::nullopt;
  return Refusal{wire::Code::invalid, limit_mismatch(name, user->kind.limit, kind.limit)};
}

std::optional<Refusal> Admission::refusal_of_weight(const Session& session, std::size_t weight) const {
  if (auto refusal = refusal_of_count(session.claims.weight() + weight, store_.weight() + weight))
    return refusal;
  return session.key_usage().refusal_of_claims(weight);
}

std::optional<Refusal> Admission::refusal_of_count(std::size_t in_session, std::size_t in_all) const {
  if (in_session > limits_.claims_per_session) {
    return Refusal{
        wire::Code::limit,
        fmt::format(
            "a session may have {} holds and waits: release some, or raise --max-holds-and-waits-per-session",
            limits_.claims_per_session)};
  }
  if (in_all <= limits_.claims) return std::nullopt;
  return Refusal{
      wire::Code::limit,
      fmt::format("the broker may have {} holds and waits: release some, or raise --max-holds-and-waits",
                  limits_.claims)};
}

std::optional<Refusal> Admission::refusal_of_duration(Duration duration) const {
  if (duration <= limits_.ttl) return std::nullopt;
  return Refusal{
      wire::Code::limit,
      fmt::format(
          "a TTL or minimum hold of {} is above this broker's cap of {}: lower it, or raise --max-ttl",
          format_duration(duration), format_duration(limits_.ttl))};
}

std::optional<Refusal> Admission::refusal_of_adoption(GroupTime now) const {
  if (!recovery_.is_blind(now)) return std::nullopt;
  return Refusal{wire::Code::not_ready,
                 "the broker took over without being in sync, and may not know of an earlier adopter: try "
                 "again when baton status shows that its wait is over"};
}

std::optional<Refusal> Admission::refusal_of_renewal(const Claim& hold, Duration ttl) const {
  if (auto refusal = refusal_for(wire::Code::invalid, problem_with_ttl(ttl))) return refusal;
  if (auto refusal = refusal_of_duration(ttl)) return refusal;
  return hold.stored() ? journal_.storage_refusal() : std::nullopt;
}

}  // namespace baton::broker
