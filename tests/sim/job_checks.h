#pragma once

#include "tests/sim/log.h"

namespace baton::sim {

// Checks rates, running once and pauses, from nothing but what the clients were told.
class JobChecks {
 public:
  explicit JobChecks(Log& log) : log_(log) {}

  // The grant was made between these two moments. No span may surely have more than the rate's count.
  void granted_under(wire::Rate rate, Time earliest, Time latest);

  // No job may start after its key's success was confirmed, and none may be skipped unless one has finished.
  void started(const std::string& key, wire::Token token);
  void finished(const std::string& key) { finished_.insert(key); }
  void confirmed(const std::string& key, wire::Token token);
  void skipped(const std::string& key);

  // Nothing that is asked for after a pause was confirmed may be granted before its end is asked for.
  struct Pause {
    std::string name;  // A prefix.
    Time from = never;
    Time until = never;
  };
  Pause pause;
  void granted(const client::ClaimSpec& spec, Time asked_at, Time now, bool may_be_forgotten);

 private:
  void check_once(const std::string& key) const;

  Log& log_;
  std::vector<std::pair<Time, Time>> turns_;
  std::map<std::string, wire::Token> last_started_;
  std::map<std::string, wire::Token> confirmed_;
  std::set<std::string> finished_;
};

}  // namespace baton::sim
