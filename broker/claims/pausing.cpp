#include "broker/claims/pausing.h"

#include "common/base/text.h"

namespace baton::broker {

std::optional<Refusal> Pausing::refusal_of(const std::string& prefix, std::string_view reason) const {
  if (auto refusal = refusal_for(wire::Code::invalid, problem_with_pause(prefix, reason))) return refusal;
  return journal_.storage_refusal();
}

void Pausing::pause(Session& caller, const wire::Pause& request, GroupTime now) {
  const std::uint64_t known = facts_.pause_of(request.prefix);
  std::optional<Refusal> refusal = refusal_of(request.prefix, request.reason);
  // Until the recovery is over, a primary that was cut off may still be granting.
  if (!refusal) refusal = recovery_.refusal_of_intervention();
  if (!refusal && known == 0) refusal = facts_.refusal_of_pause();
  if (refusal) return sessions_.send(caller, Commit::plain, failure(request.call, std::move(*refusal)));

  fact::Paused paused{request.reason, caller.record().label, now};
  if (known != 0) {
    const auto& earlier = std::get<fact::Paused>(facts_.all().at(known).fact);
    paused.since = earlier.since;
    if (paused.reason.empty()) paused.reason = earlier.reason;
  }
  const std::uint64_t key =
      facts_.put({.key = known, .name = request.prefix, .fact = paused, .user = caller.record().key});
  pauses_.add(facts_.all().at(key));
  stir(request.prefix, now);
  reports_.note(caller, "pause", request.prefix, escaped(request.reason), now);
  sessions_.send(caller, Commit::stored, wire::Done{request.call});
}

void Pausing::resume(Session& caller, const wire::Resume& request, GroupTime now) {
  if (auto refusal = refusal_of(request.prefix, {}))
    return sessions_.send(caller, Commit::plain, failure(request.call, std::move(*refusal)));
  const std::uint64_t key = facts_.pause_of(request.prefix);
  if (key != 0) {
    facts_.erase(key);
    reports_.note(caller, "resume", request.prefix, {}, now);
    journal_.after(Commit::stored, now, [this, prefix = request.prefix](GroupTime committed) {
      if (facts_.pause_of(prefix) != 0) return;  // It has been paused again meanwhile.
      pauses_.remove(prefix);
      stir(prefix, committed);
    });
  }
  sessions_.send(caller, Commit::stored, wire::Done{.call = request.call, .count = key != 0 ? 1U : 0U});
}

// The waits under the prefix may now be granted or preempt, or have something else in their way to be told
// of.
void Pausing::stir(const std::string& prefix, GroupTime now) {
  for (const Entry* entry : table_.contended()) {
    if (!entry->name.starts_with(prefix)) continue;
    table_.look_again(entry->name);
    for (Claim* wait : claims_of(*entry)) {
      if (wait->holding()) continue;
      notices_.repeat(*wait, now);
      if (!Contenders::contends(*wait)) continue;
      for (Claim* part = wait->sibling; part != wait; part = part->sibling) contenders_.note(*part);
      contenders_.note(*wait);
    }
  }
}

}  // namespace baton::broker
