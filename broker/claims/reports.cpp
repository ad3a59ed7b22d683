#include "broker/claims/reports.h"

#include <fmt/core.h>

#include "common/base/text.h"

namespace baton::broker {

void Reports::note(const Session& caller, std::string_view action, const std::string& name,
                   std::string detail, GroupTime now) {
  std::string line = fmt::format("{} by {}: {}{}", action, name_of(caller), quoted(name),
                                 detail.empty() ? "" : ", " + detail);
  journal_.after(Commit::stored, [this, now, line = std::move(line),
                                  action = Action{std::string(action), name, caller.record().label,
                                                  caller.record().key, std::move(detail)}] {
    output_.say_of_client(Severity::info, line);
    tally_.chronicle().note(action, now);
  });
}

void Reports::note(Incident incident, Commit commit) {
  journal_.after(commit, [this, incident = std::move(incident)] {
    tally_.note(incident.kind, incident.at, incident.label, incident.name, incident.detail);
  });
}

}  // namespace baton::broker
