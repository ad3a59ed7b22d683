#pragma once

#include "broker/base/access.h"
#include "broker/primary/evictions.h"

namespace baton::broker {

// Opens sessions, and keeps them alive for as long as their clients are heard.
class Leases {
 public:
  Leases(const Limits& limits, Sessions& sessions, Claims& claims, Evictions& evictions, Journal& journal,
         Replies& replies, Output& output)
      : limits_(limits),
        sessions_(sessions),
        claims_(claims),
        evictions_(evictions),
        journal_(journal),
        replies_(replies),
        output_(output) {}

  // Gives each session of the earlier epoch one full timeout. Call this when clients can first reach this
  // one.
  void start_inherited(GroupTime now);

  void open(const Route& route, const wire::Open& open, const Access& access, GroupTime now);
  void note_frame(Session& session, const Route& route, wire::Stamp stamp, GroupTime now);
  void heartbeat(Session& session, wire::Stamp stamp, GroupTime now);

 private:
  [[nodiscard]] std::optional<Refusal> refusal_of(const Route& route, const wire::Open& open) const;
  [[nodiscard]] Problem lack_of_room(const Route& route) const;
  Session& add(const wire::Open& open, const Access& access);

  const Limits& limits_;
  Sessions& sessions_;
  Claims& claims_;
  Evictions& evictions_;
  Journal& journal_;
  Replies& replies_;
  Output& output_;
};

}  // namespace baton::broker
