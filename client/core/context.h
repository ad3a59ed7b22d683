#pragma once

#include <baton/error.h>
#include <baton/options.h>

#include <functional>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "common/wire/messages.h"

namespace baton::client {

using wire::Id;

// A broker, by its place in the list that the client was given.
using Link = std::size_t;

struct Config {
  std::vector<std::string> brokers;  // Only to count them, and to name them in errors.
  Duration session_timeout{};
  Duration connect_timeout{};
  std::string label;
  bool release_on_disconnect = false;
  std::function<Secret()> make_secret;
  std::optional<wire::Nest> parent;
  bool logs = false;      // Whether anyone reads Output::log.
  bool is_voter = false;  // Its holds are then only votes, whose loss need not be that of a lock.
};

// How a call ended. Every call has exactly one.
struct Outcome {
  Id call = 0;
  std::optional<Error> error;

  // Of an acquire, a sleep or a change of mode.
  wire::Token token = 0;
  Secret handle;         // If the hold is detached.
  wire::Slots slots;     // Likewise.
  Time ttl_from;         // Likewise. It is the earliest that the TTL can have started.
  bool young = false;    // The broker that granted may have forgotten a hold.
  bool gave_up = false;  // The sleep timed out or was cancelled.

  bool was_refused = false;                // The error is the word that this attempt changed nothing.
  bool yes = false;                        // Of a check.
  std::uint64_t count = 0;                 // Of an eviction: the number of holders.
  wire::Boxed<wire::Fates> fates;          // Likewise, or of a revocation.
  wire::SessionId session = 0;             // Of a connect.
  std::vector<wire::BrokerFrame> replies;  // A page of a listing, or a report for each link.
};

struct LogLine {
  LogLevel level = LogLevel::info;
  std::string text;
};

// What the core wants done. The shell empties it.
struct Output {
  std::vector<std::pair<Link, wire::ClientFrame>> frames;
  std::vector<Link> reconnect;
  std::vector<Outcome> outcomes;
  std::vector<Id> lost;
  std::vector<LogLine> log;
};

// The settings, the time of this turn, the output and the source of ids, which every part of one core needs.
struct Context {
  Config config;
  Time now;
  Time origin = now - Duration(1);
  Output output;
  Id last_id = 0;

  Id next_id() { return ++last_id; }
  [[nodiscard]] wire::Stamp stamp_of(Time time) const { return time - origin; }
  [[nodiscard]] Time time_of(wire::Stamp stamp) const { return std::min(origin + stamp, now); }

  void log(LogLevel level, std::string text) {
    if (config.logs) output.log.push_back({level, std::move(text)});
  }
  void log_loss(const std::string& name, std::string_view why);

  void fail(Id call, Error error) { output.outcomes.push_back({call, std::move(error)}); }
  void succeed(Id call) { output.outcomes.push_back({call}); }
  void grant(Id call, wire::Token token) { output.outcomes.push_back({call, std::nullopt, token}); }
};

// The part of a duration that is sure to be left on the broker's clock too. Clocks may differ by 1%.
inline Duration less_drift(Duration duration) { return duration - duration / 50; }
inline Duration plus_drift(Duration duration) { return duration + duration / 49; }

Error error_for(wire::Code code, std::string_view text);

// At most one deadline for each id.
class Deadlines {
 public:
  // `current` is where the owner keeps it.
  void set(Id id, Time& current, Time due) {
    if (current == due) return;
    if (current != never) due_.erase({current, id});
    if (due != never) due_.emplace(due, id);
    current = due;
  }

  [[nodiscard]] Time first() const { return due_.empty() ? never : due_.begin()->first; }
  [[nodiscard]] Id first_id() const { return due_.begin()->second; }

 private:
  std::set<std::pair<Time, Id>> due_;
};

}  // namespace baton::client
