#include "client/core/ended_sessions.h"

namespace baton::client {

void EndedSessions::add(wire::SessionId session, const Secret& secret, std::size_t holds,
                        const std::vector<Id>& waits) {
  if (holds == 0) return leave(session, secret, {});
  sessions_[session] = {secret, holds};
  std::vector<Id> ids;
  for (const Id& wait : waits) {
    ids.push_back(wait);
    if (ids.size() == limits::items_in_flight || &wait == &waits.back())
      leave(session, secret, std::exchange(ids, {}));
  }
}

void EndedSessions::release(wire::SessionId session, Id hold) {
  const auto found = sessions_.find(session);
  if (found == sessions_.end()) return;
  if (--found->second.holds != 0) return leave(session, found->second.secret, {hold});
  leave(session, found->second.secret, {});
  sessions_.erase(found);
}

void EndedSessions::leave_all() {
  for (const auto& [session, remains] : std::exchange(sessions_, {})) leave(session, remains.secret, {});
}

void EndedSessions::leave(wire::SessionId session, const Secret& secret, std::vector<Id> ids) {
  const Id call = context_.next_id();
  calls_.query(call, wire::Leave{call, session, secret, std::move(ids)});
  calls_.persist(call);
}

}  // namespace baton::client
