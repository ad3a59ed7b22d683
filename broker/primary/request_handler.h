#pragma once

#include "broker/primary/evictions.h"
#include "broker/primary/requirements.h"
#include "broker/primary/revisions.h"

namespace baton::broker {

// Takes each of a session's requests once and in order, checks its requirements, and applies it.
class RequestHandler {
 public:
  RequestHandler(Sessions& sessions, Claims& claims, Evictions& evictions, Revisions& revisions,
                 const Journal& journal, Replies& replies)
      : sessions_(sessions),
        claims_(claims),
        evictions_(evictions),
        revisions_(revisions),
        journal_(journal),
        replies_(replies) {}

  void receive(Session& session, const Route& route, wire::Requests& frame, const Access& access,
               GroupTime now);

 private:
  enum class Handled : std::uint8_t {
    yes,      // It was applied, or refused for good.
    not_yet,  // Its client will send it again, with all that came after it.
  };

  Handled handle(Session& session, const Route& route, wire::Request& request, const Access& access,
                 GroupTime now);
  [[nodiscard]] std::optional<Refusal> check_key(const Requirements& needs, const Access& access) const;
  Handled await_revision(Session& session, const Requirements& needs);
  Handled refuse(Session& session, const Requirements& needs, Refusal refusal);
  void apply(Session& session, wire::Request& request, GroupTime now);

  Sessions& sessions_;
  Claims& claims_;
  Evictions& evictions_;
  Revisions& revisions_;
  const Journal& journal_;
  Replies& replies_;
};

}  // namespace baton::broker
