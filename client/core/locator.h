#pragma once

#include <map>

#include "client/core/group_check.h"
#include "common/base/round_trip.h"
#include "common/wire/outbox.h"

namespace baton::client {

// A primary that is silent for less may only be busy.
inline constexpr Duration outage_silence = std::chrono::seconds(1);

// Knows which broker is primary. While none answers, it asks them all, and renews silent connections.
class Locator {
 public:
  explicit Locator(Context& context);

  [[nodiscard]] std::optional<Link> primary() const { return primary_; }
  [[nodiscard]] wire::Epoch epoch() const { return epoch_; }
  [[nodiscard]] wire::Revision revision() const { return revision_; }
  [[nodiscard]] const GroupCheck& groups() const { return groups_; }

  // How long to wait for an answer before asking again, which grows with the distance and with each try.
  void note_round_trip(Duration sample) {
    round_trip_.note(sample);
    searches_ = 0;
  }
  [[nodiscard]] Pace pace() const;
  [[nodiscard]] Duration pause_after(unsigned tries) const;

  // Sends a frame that should get an answer.
  void send(Link link, wire::ClientFrame frame);

  void ask(Link link) { send(link, wire::Status{}); }
  void heard(Link link);
  void note_down(Link link);
  void greeted(Link link);

  // Returns whether all have now refused this client's key.
  bool note_denial(Link link, const Error& error);
  void doubt(Link link);
  [[nodiscard]] bool is_answering() const { return silent_from() > context_.now; }

  // Whether no primary is known, or its connection has closed, or it has been silent for a while.
  [[nodiscard]] bool is_in_outage() const;

  // A deposed primary still takes requests. Only its unconfirmed heartbeats give it away.
  void set_lease_awaited(bool awaited) {
    lease_awaited_since_ = awaited ? std::min(lease_awaited_since_, context_.now) : never;
  }

  // Returns whether the report names a primary to use from now on.
  bool consider(Link link, const wire::Report& report, bool has_session);

  // Searches if that is due.
  void advance(bool has_session, bool wants_session) {
    if (deadline() <= context_.now) search(has_session, wants_session);
  }
  void search(bool has_session, bool wants_session);
  [[nodiscard]] Time last_search() const { return last_search_; }
  [[nodiscard]] Time deadline() const;

  // Why calls are getting no answer, as far as is known.
  void note_problem(std::string problem) { problem_ = std::move(problem); }
  [[nodiscard]] const std::string& problem() const { return problem_; }
  [[nodiscard]] Error unavailable(Duration waited) const;

  // All of them, safe to print.
  [[nodiscard]] std::string addresses() const;

 private:
  [[nodiscard]] Duration patience() const;
  [[nodiscard]] bool is_brisk() const;
  [[nodiscard]] Time silent_from() const;

  Context& context_;
  std::optional<Link> primary_;
  std::optional<Link> last_primary_;
  wire::Epoch epoch_;
  wire::Revision revision_{};
  GroupCheck groups_;
  bool is_primary_down_ = false;
  bool has_met_relay_ = false;
  std::vector<Time> unanswered_since_;
  Time lease_awaited_since_ = never;
  RoundTrip round_trip_;
  std::uint64_t seed_;
  Time last_search_;
  unsigned searches_ =
      0;  // Since a heartbeat was last confirmed. A mere Report does not show that all is well.
  Time brisk_until_;
  Time next_check_ = context_.now;
  std::string problem_;
  bool is_missed_ = false;  // The log has been told that the primary is gone.
  std::map<Link, Error> denials_;
};

}  // namespace baton::client
