#pragma once

#include <map>
#include <set>

#include "broker/sessions/sessions.h"

namespace baton::broker {

// What the group stores about names apart from their claims: definitions, pauses, successes, dismissed waits
// and grants under a long rate. The records are in the journal. This class finds them, and ends each in its
// time.
//
// A change shows here before it has committed, so whatever follows from one must wait for Commit::stored.
class Facts {
 public:
  Facts(const Limits& limits, Sessions& sessions, Journal& journal);

  // A record with a key replaces the one that has it. Returns its key.
  std::uint64_t put(FactRecord record);
  void erase(std::uint64_t key);
  [[nodiscard]] const std::map<std::uint64_t, FactRecord>& all() const { return journal_.facts(); }

  // Each gives the record's key, or 0.
  [[nodiscard]] std::uint64_t definition_of(const std::string& name) const;
  [[nodiscard]] std::uint64_t success_of(const std::string& name, const std::string& once_key) const;
  [[nodiscard]] std::uint64_t pause_of(const std::string& prefix) const;

  // Remembers that the session's wait is over, for as long as its client could list it again.
  void dismiss(const Session& session, const Claim& wait, bool revoked, GroupTime now);
  [[nodiscard]] const fact::Dismissed* dismissal_of(wire::SessionId session, wire::Id id) const;

  // Nothing is ever forgotten early. So at the limit, a claim that would add a fact is refused before it
  // runs.
  [[nodiscard]] std::optional<Refusal> refusal_of_more(const Session& session) const;
  [[nodiscard]] std::optional<Refusal> refusal_of_definition() const;
  [[nodiscard]] std::optional<Refusal> refusal_of_pause() const;
  [[nodiscard]] std::size_t remembered() const { return all().size() - definitions_.size() - pauses_.size(); }

  void expire(GroupTime now) {
    if (deadline() <= now) expire_some(now);
  }
  [[nodiscard]] GroupTime deadline() const { return by_end_.empty() ? group_never : by_end_.begin()->first; }

 private:
  void index(const FactRecord& record);
  void unindex(const FactRecord& record);
  void expire_some(GroupTime now);

  const Limits& limits_;
  Sessions& sessions_;
  Journal& journal_;
  std::uint64_t last_key_ = 0;
  std::map<std::string, std::uint64_t> definitions_;
  std::map<std::pair<std::string, std::string>, std::uint64_t> successes_;
  std::map<std::string, std::uint64_t> pauses_;
  std::set<std::tuple<wire::SessionId, wire::Id, std::uint64_t>> dismissals_;
  std::set<std::pair<GroupTime, std::uint64_t>> by_end_;
};

}  // namespace baton::broker
