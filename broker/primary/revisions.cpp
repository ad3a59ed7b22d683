#include "broker/primary/revisions.h"

namespace baton::broker {

Consent Revisions::ask_for(wire::Revision revision) {
  if (revision > group_.record().revision) {
    if (Consent members = ask_members_(revision); members.answer != Consent::given) return members;
    raise_to(revision);
  }
  return {Consent::not_yet_known};
}

void Revisions::raise_to(wire::Revision revision) {
  if (revision <= group_.record().revision) return;
  group_.raise_revision(revision);
  journal_.after(Commit::stored, [this, revision] { committed_ = revision; });
  output_.say(Severity::info,
              "a client has asked for a new option, so an older release can no longer run this group");
}

}  // namespace baton::broker
