// The subcommands for definitions and rates.
#include <baton/client.h>

#include "client/cli/commands.h"
#include "client/cli/job_words.h"
#include "client/cli/json.h"
#include "client/cli/output.h"
#include "client/cli/waiting.h"
#include "common/base/text.h"

namespace baton::cli {
namespace {

Table tabulate(const std::vector<DefinitionInfo>& definitions) {
  Table rows{{"NAME", "LIMIT", "RATE", "MAX-WAITERS", "ITEMS"}};
  for (const auto& [name, definition] : definitions) {
    const std::size_t size = definition.limit.value_or(definition.items.size());
    rows.push_back({escaped(name), size != 0 ? std::to_string(size) : "-",
                    definition.rate ? rate_text(*definition.rate) : "-",
                    definition.max_waiters ? std::to_string(*definition.max_waiters) : "-",
                    definition.items.empty() ? "-" : escaped(joined(definition.items, ","))});
  }
  return rows;
}

int list_definitions(const Arguments& arguments) {
  const std::vector<DefinitionInfo> definitions = Client(arguments.client).definitions(arguments.name);
  if (arguments.json) {
    print(definitions_json(definitions));
  } else if (!definitions.empty()) {
    print_table(tabulate(definitions));
  } else {
    tell(arguments.name.empty() ? "no name is defined"
                                : "no name that is defined starts with " + quoted(arguments.name));
  }
  return exit_code::ok;
}

// A definition is replaced as a whole, which someone who means to change one part may not expect.
void warn_of_dropped_parts(const std::string& name, const Definition& before, const Definition& now) {
  std::vector<std::string> parts;
  if (!before.items.empty() && now.items.empty()) parts.emplace_back("--items");
  if (before.limit && !now.limit && now.items.empty()) parts.emplace_back("--limit");
  if (before.rate && !now.rate) parts.push_back("--rate " + rate_text(*before.rate));
  if (before.max_waiters && !now.max_waiters)
    parts.push_back("--max-waiters " + std::to_string(*before.max_waiters));
  if (parts.empty()) return;
  tell(quoted(name) + " no longer has its " + joined(parts, " or ") +
       ": define replaces the whole definition");
}

}  // namespace

int define(const Arguments& arguments) {
  const Definition& definition = arguments.definition;
  if (!definition.limit && definition.items.empty() && !definition.rate && !definition.max_waiters)
    return list_definitions(arguments);
  if (arguments.name.empty())
    throw std::invalid_argument("give the name to define; see 'baton define --help'");

  Client client(arguments.client);
  const std::optional<Definition> before =
      arguments.client.majority.empty() ? client.inspect(arguments.name).definition : std::nullopt;
  client.define(arguments.name, definition);
  if (before) warn_of_dropped_parts(arguments.name, *before, definition);
  if (arguments.json) print(definitions_json({{arguments.name, definition}}));
  return exit_code::ok;
}

int undefine(const Arguments& arguments) {
  if (!Client(arguments.client).undefine(arguments.name)) tell(quoted(arguments.name) + " was not defined");
  return exit_code::ok;
}

int throttle(const Arguments& arguments) {
  Waiter waiter(arguments);
  waiter.wait(
      [&](const AcquireOptions& options) { waiter.client().throttle(arguments.names.front(), options); });
  return exit_code::ok;
}

}  // namespace baton::cli
