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
  std::uint64_t number = 0;  // A token, a count, a session, or 1 for yes.
  Secret handle;
  bool young = false;                      // Of the broker that granted.
  bool gave_up = false;                    // Of a sleep that timed out or was cancelled.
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

// What the parts of the core share.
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
  void succeed(Id call, std::uint64_t number = 0) { output.outcomes.push_back({call, std::nullopt, number}); }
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
