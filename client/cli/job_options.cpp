#include "client/cli/job_options.h"

#include <baton/error.h>

#include "client/cli/option_kinds.h"
#include "common/base/limits.h"

namespace baton::cli {
namespace {

void add_count(CLI::App& app, const std::string& name, const char* type, std::optional<std::uint32_t>& count,
               std::uint32_t least, std::uint32_t greatest, const char* description) {
  add_value(app, name, type, description, [&count, least, greatest](auto& text) {
    count = static_cast<std::uint32_t>(parse_number(text, least, greatest));
  });
}

int parse_priority(std::string_view text) {
  std::string_view digits = trim(text);
  const int sign = digits.starts_with('-') ? -1 : 1;
  if (digits.starts_with('-') || digits.starts_with('+')) digits.remove_prefix(1);
  try {
    return sign * static_cast<int>(parse_number(digits, 0, limits::priority));
  } catch (const std::invalid_argument&) {
    throw std::invalid_argument(
        fmt::format("{0} is not a whole number from -{1} to {1}", quoted(text), limits::priority));
  }
}

}  // namespace

void add_priority_option(CLI::App& app, AcquireOptions& options) {
  add_value(app, "--priority", "P", "From -100 to 100. Higher goes first (0)",
            [&options](auto& text) { options.priority = parse_priority(text); });
}

void add_rate_option(CLI::App& app, const std::string& name, std::optional<Rate>& rate,
                     const char* description) {
  add_value(app, name, name.starts_with('-') ? "N/D" : "", description, [&rate](auto& text) {
    try {
      rate = Rate::parse(text);
    } catch (const Error& error) {
      throw std::invalid_argument(error.what());
    }
  });
}

void add_job_options(CLI::App& app, AcquireOptions& options) {
  add_count(app, "--limit", "N", options.limit, 1, UINT32_MAX, "Take one of N permits");
  add_count(app, "--permits", "K", options.permits, 1, limits::permits_at_once,
            "Take K of the name's permits");
  add_priority_option(app, options);
  add_rate_option(app, "--rate", options.rate, "At most N grants of the name in any span of D");
  add_flag(app, "--supersede", options.supersede, "End earlier waits that have this or --preempt");
  add_flag(app, "--preempt", options.preempt, "The same, and tell such a holder to stop");
}

void add_run_options(CLI::App& run, Arguments& arguments) {
  AcquireOptions& options = arguments.acquire;
  add_value(run, "--once", "TEXT", "Exit 0 if it has already succeeded with this key",
            [&options](auto& text) { options.once = text; });
  add_duration(run, "--once-per", options.once_per, "The same, for the present period of this length");
  add_duration(run, "--remember", options.remember, "How long that success is kept (7d)");
  add_value(run, "--adopt", "HANDLE", "In place of a name: take over a detached hold",
            [&arguments](auto& text) {
              arguments.handle = text;
              arguments.adopts = true;
            });
}

void add_definition_options(CLI::App& define, Definition& definition) {
  add_count(define, "--limit", "N", definition.limit, 1, UINT32_MAX, "Make it a pool of N permits");
  add_value(define, "--items", "A,B,C", "Make it a pool of these items", [&definition](auto& text) {
    definition.items = split_list(text);
    if (definition.items.empty()) throw std::invalid_argument("give at least one item");
  });
  add_rate_option(define, "--rate", definition.rate, "At most N grants in any span of D");
  add_count(define, "--max-waiters", "N", definition.max_waiters, 0, UINT32_MAX,
            "Turn away a wait that would be one more than N");
}

void check_adoption(const CLI::App& run, const Arguments& arguments) {
  if (!arguments.names.empty())
    throw CLI::ValidationError("--adopt stands in place of a name: give only one");
  for (const char* option :
       {"--poll", "--shared", "--exclusive", "--value", "--min-hold", "--ttl", "--limit", "--permits",
        "--priority", "--rate", "--supersede", "--preempt", "--once", "--once-per", "--remember"}) {
    if (run.count(option) > 0)
      throw CLI::ValidationError(
          fmt::format("an adopted hold keeps the options that it has: drop {}", option));
  }
}

}  // namespace baton::cli
