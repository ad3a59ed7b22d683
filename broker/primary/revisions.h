#pragma once

#include <functional>

#include "broker/base/output.h"
#include "broker/journal/group_state.h"

namespace baton::broker {

// Whether members understand the records of some revision.
struct Consent {
  enum Answer : std::uint8_t { given, not_yet_known, refused };

  Answer answer = not_yet_known;
  std::string obstacle;  // If refused: which member is in the way, and the cure.
};

using AskMembers = std::function<Consent(wire::Revision)>;

// The revision that the group's records may use. It rises only when a client asks for a new option and every
// member understands it. Until then the group stores and mirrors nothing that an older release would refuse.
class Revisions {
 public:
  Revisions(GroupState& group, Journal& journal, Output& output, AskMembers ask_members)
      : group_(group),
        journal_(journal),
        output_(output),
        ask_members_(std::move(ask_members)),
        committed_(group.record().revision) {}

  [[nodiscard]] bool has_committed(wire::Revision revision) const { return revision <= committed_; }

  // Starts to raise it if it can. A client must wait until that is on every in-sync member's disk, so that
  // none can be granted a new option and then fail over to a member that has been rolled back.
  Consent ask_for(wire::Revision revision);

  // For a hold that a client already has, which must stand whichever member then falls out of sync.
  void raise_to(wire::Revision revision);

 private:
  GroupState& group_;
  Journal& journal_;
  Output& output_;
  AskMembers ask_members_;
  wire::Revision committed_;
};

}  // namespace baton::broker
