#include "broker/primary/revisions.h"

namespace baton::broker {

Consent Revisions::ask_for(wire::Revision revision) {
  if (has_committed(revision)) return {Consent::given};
  if (revision > context_.group.revision) {
    if (Consent members = ask_members_(revision); members.answer != Consent::given) return members;
    raise_to(revision);
  }
  return {Consent::not_yet_known};
}

void Revisions::raise_to(wire::Revision revision) {
  if (revision <= context_.group.revision) return;
  context_.group.revision = revision;
  context_.journal.append(context_.group);
  context_.journal.after(Commit::stored, [this, revision] { committed_ = revision; });
  context_.output.say(
      Severity::info,
      "a client has asked for a new option, so an older release can no longer run this group");
}

}  // namespace baton::broker
