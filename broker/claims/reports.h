#pragma once

#include "broker/sessions/sessions.h"
#include "broker/tally/tally.h"

namespace baton::broker {

// Reports what operators do, and what goes wrong. Each report waits for its commit, since whatever a deposed
// primary decides never happens.
class Reports {
 public:
  Reports(Journal& journal, Tally& tally, Output& output)
      : journal_(journal), tally_(tally), output_(output) {}

  // To the log and the history. `detail` must be safe to print.
  void note(const Session& caller, std::string_view action, const std::string& name, std::string detail,
            GroupTime now);

  // To the dashboard and the metrics.
  void note(Incident incident, Commit commit = Commit::mirrored);

 private:
  Journal& journal_;
  Tally& tally_;
  Output& output_;
};

}  // namespace baton::broker
