// `baton history`.
#include <baton/client.h>
#include <fmt/core.h>

#include "client/cli/commands.h"
#include "client/cli/job_words.h"
#include "client/cli/json.h"
#include "client/cli/output.h"
#include "client/cli/timeline.h"
#include "common/base/text.h"
#include "common/base/time.h"

namespace baton::cli {
namespace {

std::vector<std::string> history_row(const PastHold& hold) {
  return {
      time_text(hold.granted_at),
      escaped(hold.name),
      mode_name(hold.mode),
      hold.waited ? format_duration(*hold.waited) : "-",
      format_duration(hold.held),
      name_of(hold.ended),
      std::to_string(hold.token),
      cell(hold.key),
      escaped(hold.label) + (hold.slots.empty() ? "" : ", with slot " + escaped(joined(hold.slots, ",")))};
}

std::vector<std::string> history_row(const PastAction& action) {
  return {
      time_text(action.at),
      cell(action.name),
      action.action,
      "-",
      "-",
      "-",
      "-",
      cell(action.key),
      escaped(action.label) + (action.label.empty() || action.detail.empty() ? "" : ": ") + action.detail};
}

void tell_what_is_missing(const History& past) {
  constexpr std::size_t most_shown = 10;
  const std::size_t skipped = past.gaps.size() - std::min(past.gaps.size(), most_shown);
  if (skipped != 0)
    tell(fmt::format("there are {} earlier gaps: choose a span with --since and --until", skipped));
  for (std::size_t index = skipped; index < past.gaps.size(); ++index) {
    const HistoryGap& gap = past.gaps[index];
    const std::string span = gap.from == gap.until
                                 ? "at " + time_text(gap.from)
                                 : fmt::format("from {} to {}", time_text(gap.from), time_text(gap.until));
    tell(fmt::format("{} has a gap {}: {}", escaped(gap.broker), span, gap.why));
  }
  for (const std::string& note : past.notes) tell(note);
}

}  // namespace

int history(const Arguments& arguments) {
  const History past = Client(arguments.client).history(arguments.name, arguments.history);
  if (arguments.json) {
    print(history_json(past));
  } else if (past.holds.empty() && past.actions.empty()) {
    tell("the history has nothing that matches. It shows a hold once that has ended");
  } else {
    Table rows{{"AT", "NAME", "WHAT", "WAITED", "HELD", "ENDED", "TOKEN", "KEY", "WHO"}};
    in_order_of_time(past, [&rows](const auto& entry) { rows.push_back(history_row(entry)); });
    print_table(rows);
  }
  tell_what_is_missing(past);
  return exit_code::ok;
}

}  // namespace baton::cli
