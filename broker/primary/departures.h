#pragma once

#include <deque>

#include "broker/claims/claims.h"

namespace baton::broker {

// What happens when a client goes: it disconnects, it says that it is leaving, or its lease runs out.
class Departures {
 public:
  Departures(Sessions& sessions, Claims& claims, Journal& journal, Output& output)
      : sessions_(sessions), claims_(claims), journal_(journal), output_(output) {}

  void disconnected(const Route& route, GroupTime now);
  void leave(Session& session, const wire::Leave& leave, GroupTime now);

  void advance(GroupTime now);
  [[nodiscard]] bool has_work() const { return !draining_.empty() && !drain_unconfirmed_; }

 private:
  void expire(Session& session, std::string_view why, GroupTime now);
  void close(Session& session, GroupTime now);
  void free_holds(Session& session, GroupTime now);
  void drain(GroupTime now);

  Sessions& sessions_;
  Claims& claims_;
  Journal& journal_;
  Output& output_;
  std::deque<Session*> draining_;  // These have ended with more holds than one turn should free.
  bool drain_unconfirmed_ = false;
};

}  // namespace baton::broker
