// `baton watch`: a line for each change of holder.
#include <baton/client.h>
#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "client/cli/commands.h"
#include "client/cli/json.h"
#include "client/cli/output.h"
#include "client/cli/signal_watch.h"
#include "common/base/text.h"

namespace baton::cli {
namespace {

std::string holders_line(const std::vector<HolderInfo>& holders) {
  std::string text;
  for (const HolderInfo& holder : holders) {
    text += text.empty() ? "held by " : "; ";
    text += fmt::format("{}, {}, token {}", quoted(holder.label),
                        holder.limit ? fmt::format("limit {}", *holder.limit) : mode_name(holder.mode),
                        holder.token);
    if (!holder.value.empty()) text += ", value " + quoted(holder.value);
  }
  return holders.empty() ? "free\n" : text + '\n';
}

// A stalled reader can block the write for ever, so signals are unblocked for as long as it takes.
void print_interruptibly(std::string_view line) {
  const std::vector<int> numbers = unignored_ending_signals();
  std::ranges::for_each(numbers, unblock_signal);
  print(line);
  std::ranges::for_each(numbers, block_signal);
}

}  // namespace

int watch(const Arguments& arguments) {
  Client client(arguments.client);
  Watch changes = client.watch(arguments.name);
  block_signal(SIGPIPE);
  const SignalWatch signals(STDOUT_FILENO);
  try {
    while (const auto holders = changes.next({.cancel = signals.token()})) {
      print_interruptibly(arguments.json ? watch_json(arguments.name, *holders) : holders_line(*holders));
    }
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::broken_pipe) throw;
  }
  signals.throw_if_signalled();
  return exit_code::ok;
}

}  // namespace baton::cli
