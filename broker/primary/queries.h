#pragma once

#include "broker/base/access.h"
#include "broker/claims/claims.h"
#include "broker/primary/replies.h"

namespace baton::broker {

// Answers the questions that need no session and change nothing.
class Queries {
 public:
  Queries(const Sessions& sessions, const Claims& claims, Replies& replies, Output& output)
      : sessions_(sessions), claims_(claims), replies_(replies), output_(output) {}

  void check(const Route& route, const wire::Check& check, const Access& access);
  void list(const Route& route, const wire::List& list, const Access& access, GroupTime now);
  void list(const Route& route, const wire::ListDefinitions& list, const Access& access);
  void list(const Route& route, const wire::ListPauses& list, const Access& access, GroupTime now);

 private:
  const Sessions& sessions_;
  const Claims& claims_;
  Replies& replies_;
  Output& output_;
};

}  // namespace baton::broker
