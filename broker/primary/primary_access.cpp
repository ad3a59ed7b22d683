// What each key may ask, and what becomes of the sessions of one that has lost its rights.
#include <fmt/core.h>

#include "broker/primary/primary.h"
#include "common/keys.h"
#include "common/overloaded.h"
#include "common/text.h"

namespace baton::broker {

std::string Access::objection_to(Role needed, std::optional<std::string_view> lock) const {
  if (role == Role::none) return "this key has been removed from the broker's config";
  if (role < needed) {
    return fmt::format("the key {} may not do that: it needs the role {} in the broker's config",
                       quoted(name), needed == Role::admin ? "admin" : "user");
  }
  if (!lock || reaches(*lock)) return {};
  return fmt::format("the key {} may not use {}: the broker's config gives it other prefixes", quoted(name),
                     quoted(lock->substr(0, limits::name_bytes)));
}

// Answers a request that it refuses. Whatever names a hold or a wait reaches only the session's own.
bool Primary::permit(Session& session, wire::Request& request, const Access& access) {
  std::string objection;
  const auto objects = [&](Role needed, std::optional<std::string_view> lock) {
    objection = access.objection_to(needed, lock);
    return !objection.empty();
  };
  // Binds it to the key, which may have had other prefixes when it got the hold.
  const auto objects_to_handle = [&](Secret& handle) {
    handle = bound_to(access.name, handle);
    return objects(Role::user, claims_.name_held_by(handle));
  };
  const auto deny = [&](wire::Id id) {
    sessions_.send(session, Commit::plain, wire::Denied{id, wire::Code::not_permitted, objection});
  };
  const auto fail = [&](wire::Id call) {
    sessions_.send(session, Commit::plain, wire::Done{call, wire::Code::not_permitted, objection});
  };
  const auto check = [&]<class Kind>(Kind& asked) {
    if constexpr (requires { asked.terms; }) {
      bool refused = objects(Role::user, asked.terms.name);
      if constexpr (requires { asked.also; }) {
        for (const std::string& name : asked.also) refused = refused || objects(Role::user, name);
      }
      if (refused || (asked.terms.handle && objects_to_handle(asked.terms.handle))) deny(asked.id);
    } else if constexpr (requires { asked.handle; }) {
      if (objects_to_handle(asked.handle)) fail(asked.call);
    } else if constexpr (std::is_same_v<Kind, wire::Watch>) {
      if (objects(Role::reader, asked.name)) deny(asked.id);
    } else if constexpr (std::is_same_v<Kind, wire::Nest>) {
      objects(Role::user, asked.name);
    } else if constexpr (std::is_same_v<Kind, wire::Evict>) {
      if (objects(Role::admin, asked.name)) fail(asked.call);
    }
  };
  std::visit(check, request);
  return objection.empty();
}

// The client may still think that it holds the lock, so the hold can neither be dropped nor be let stand.
// The session never attaches, and so keeps the recovery going until its lease has ended.
bool Primary::lists_forbidden_hold(Session& session, const wire::Request& request, const Access& access) {
  const auto* listed = std::get_if<wire::ListHold>(&request);
  if (listed == nullptr || access.objection_to(Role::user, listed->terms.name).empty()) return false;
  revoke(session);
  return true;
}

void Primary::revoke(const std::string& key) {
  for (const auto& [id, session] : sessions_.all()) {
    if (session.record.key == key) revoke(*sessions_.find(id));
  }
}

void Primary::revoke(Session& session) {
  if (session.expiring) return;
  while (!session.watches.empty()) claims_.apply(session, wire::Unwatch{session.watches.begin()->first});
  if (mark_evicted(session)) {
    context_.output.say_of_client(
        Severity::warning, fmt::format("evicted {}: its key was removed, or may do less", name_of(session)));
  }
  tell_evicted(session);
}

}  // namespace baton::broker
