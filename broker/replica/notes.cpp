#include "broker/replica/notes.h"

namespace baton::broker {

void describe_group(const Member& member, const Peers& peers, const RosterKeeper& roster,
                    std::vector<std::string>& notes) {
  if (roster.failure()) notes.push_back(*roster.failure() + ". No failover can happen until it is back");
  if (roster.is_record_foreign()) {
    notes.emplace_back("the arbiter's record is another group's: give each group its own name in --arbiter");
  } else if (roster.is_record_lost()) {
    notes.emplace_back(
        "the arbiter has lost its record, or never had this group's, so no failover can happen: correct "
        "--arbiter, or if that is right, run baton promote --force with every member in --broker");
  }
  for (const Peer* peer : peers.others()) {
    if (Problem mismatch = peers.mismatch(*peer)) notes.push_back(std::move(*mismatch));
    if (peer->is_live && peer->hello && peer->hello->keys != member.keys_digest()) {
      notes.push_back("the [[keys]] of " + peers.name_of(*peer) +
                      " differ from this broker's, so a failover would change what clients may do: make them "
                      "alike, and send SIGHUP to each");
    }
  }
}

std::optional<std::string> standing_note(const Member& member) {
  if (member.has_arbiter() || member.config().peers.empty()) return std::nullopt;
  return "--arbiter none: a partition that also splits the clients can give a lock two holders";
}

void NoteLog::update(std::vector<std::string> notes, Output& output) {
  for (const std::string& note : notes) {
    if (std::ranges::count(logged_, note) == 0) output.say(Severity::warning, note);
  }
  logged_ = std::move(notes);
}

}  // namespace baton::broker
