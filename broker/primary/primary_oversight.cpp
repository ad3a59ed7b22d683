// Looking at others' locks, and evicting their holders.
#include <fmt/core.h>

#include "broker/primary/primary.h"
#include "broker/primary/queries.h"
#include "common/text.h"
#include "common/validate.h"

namespace baton::broker {

using wire::Code;

void Primary::receive(const Route& route, const wire::Check& check, const Access& access) {
  if (std::string problem = problem_with_name(check.name); !problem.empty()) {
    return refuse(route, Code::invalid, std::move(problem), check.call);
  }
  if (std::string objection = access.objection_to(Role::reader, check.name); !objection.empty())
    return refuse(route, Code::not_permitted, std::move(objection), check.call);
  if (claims_.recovering()) return put_off(route, check.call);
  answer(route, check.call, is_held_by(claims_.table(), check.name, check.token));
}

// The client goes on asking for as long as it hears this. So it needs a commit, as the recovery's end does.
void Primary::put_off(const Route& route, wire::Id call) {
  if (context_.journal.is_congested()) return;
  context_.journal.after(Commit::mirrored, [this, route, call] {
    refuse(route, Code::not_ready, "the broker is recovering: ask again", call);
  });
}

void Primary::answer(const Route& route, wire::Id call, bool yes) {
  if (context_.journal.is_congested()) return;
  context_.journal.after(Commit::mirrored, [this, route, call, yes] {
    context_.output.send(route, wire::Answer{call, epoch(), yes});
  });
}

void Primary::receive(const Route& route, const wire::List& list, const Access& access) {
  wire::Listing page = list_locks(claims_.table(), sessions_, nesting_, list, context_.now);
  page.epoch = epoch();
  std::erase_if(page.locks, [&access](const wire::LockRow& lock) { return !access.reaches(lock.name); });
  for (wire::LockRow& lock : page.locks) {
    for (wire::ClaimRow& claim : lock.claims)
      std::erase_if(claim.cycle, [&access](const std::string& name) { return !access.reaches(name); });
  }
  context_.output.send(route, std::move(page));
}

void Primary::evict(Session& caller, const wire::Evict& request) {
  wire::Done done{request.call, Code::invalid, problem_with_name(request.name)};
  if (done.text.empty()) done = {request.call, Code::storage, context_.journal.store_failure()};
  if (claims_.recovering()) {
    done = {request.call, Code::not_ready,
            "the broker is recovering, and may not know the holder yet: try again shortly"};
  }
  if (!done.text.empty()) return sessions_.send(caller, Commit::plain, std::move(done));

  const Entry* entry = claims_.table().find(request.name);
  for (Claim* hold : entry != nullptr ? holders_of(*entry) : std::vector<Claim*>{}) {
    if (hold->ending) continue;
    ++done.count;
    context_.tally.note(Incident::eviction, context_.now, row_of(*hold, sessions_, context_.now).label,
                        request.name, "by " + escaped(caller.record.label));
    Session* holder = sessions_.find(hold->session);
    if (holder == nullptr) {
      claims_.stop_renewals(*hold);
    } else if (mark_evicted(*holder)) {
      context_.output.say_of_client(
          Severity::warning, fmt::format("{} evicted {}, which holds {}", name_of(caller), name_of(*holder),
                                         quoted(request.name)));
    }
  }
  done.code = Code::ok;
  sessions_.send(caller, Commit::stored, std::move(done));
  if (entry == nullptr) return;
  for (const Claim* hold : holders_of(*entry)) {
    if (const Session* holder = sessions_.find(hold->session)) tell_evicted(*holder);
  }
}

// Returns whether it was not already.
bool Primary::mark_evicted(Session& session) {
  if (session.expiring || std::exchange(session.record.evicted, true)) return false;
  context_.journal.append(session.record);
  claims_.end_waits(session);
  return true;
}

void Primary::tell_evicted(const Session& session) {
  context_.journal.after(Commit::stored, [this, id = session.id()] {
    const Session* evicted = sessions_.find(id);
    if (evicted == nullptr || evicted->route.empty()) return;
    sessions_.flush();  // The answer to its own Evict goes first.
    refuse(evicted->route, Code::evicted, "an operator evicted the session", 0, id);
  });
}

}  // namespace baton::broker
