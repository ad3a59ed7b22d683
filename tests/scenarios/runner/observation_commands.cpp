// The commands that print or require something about the world.
#include <fmt/format.h>

#include "client/src/names.h"
#include "common/base/text.h"
#include "tests/scenarios/runner/commands.h"

namespace baton::scenario {
namespace {

using Fields = std::map<std::string, std::string>;

constexpr Duration longest_wait = std::chrono::seconds(120);

const char* error_name(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument:
      return "invalid argument";
    case ErrorCode::unavailable:
      return "unavailable";
    case ErrorCode::busy:
      return "busy";
    case ErrorCode::timeout:
      return "timeout";
    case ErrorCode::cancelled:
      return "cancelled";
    case ErrorCode::lost:
      return "lost";
    case ErrorCode::closed:
      return "closed";
    case ErrorCode::limit_exceeded:
      return "limit exceeded";
    case ErrorCode::storage:
      return "storage";
    case ErrorCode::protocol:
      return "protocol";
    case ErrorCode::deadlock:
      return "deadlock";
    case ErrorCode::no_majority:
      return "no majority";
    case ErrorCode::not_permitted:
      return "not permitted";
    case ErrorCode::revoked:
      return "revoked";
    case ErrorCode::superseded:
      return "superseded";
    case ErrorCode::already_done:
      return "already done";
  }
  return "unknown";
}

bool has_ended(const Call& call) { return call.client->outcomes.contains(call.id); }

void await_calls(Scene& scene, Arguments& arguments) {
  const Duration limit = arguments.duration_option("within").value_or(longest_wait);
  for (const std::string& label : arguments.remaining_words("the label of a call")) {
    const Call& call = scene.call(label);
    scene.world().run_until([&call] { return has_ended(call); }, limit);
    scene.print(label + ": " + outcome_text(call));
  }
}

std::string state_text(const Call& call) {
  if (!has_ended(call)) return "pending";
  if (call.kind != Call::Kind::acquire || !call.client->granted(call.id)) return outcome_text(call);
  return call.client->holds(call.id) ? "held" : "no longer held";
}

void show_calls(Scene& scene, Arguments& arguments) {
  for (const std::string& label : arguments.remaining_words("the label of a call"))
    scene.print(label + ": " + state_text(scene.call(label)));
}

void show_slots(Scene& scene, Arguments& arguments) {
  for (const std::string& label : arguments.remaining_words("the label of a hold")) {
    const Call& call = scene.call(label);
    token_of(scene, label);
    const client::Claim* hold = call.client->core().find_hold(call.id);
    const wire::Slots& slots = hold != nullptr ? hold->slots : call.client->outcomes.at(call.id).slots;
    scene.print(fmt::format("{}: {}", label, fmt::join(slots, ",")));
  }
}

void explain_error(Scene& scene, Arguments& arguments) {
  const Call& call = scene.call(arguments.word("the label of a call"));
  const auto& error = call.client->await(call.id).error;
  scene.print(error ? error->what() : "it did not fail");
}

void compare_tokens(Scene& scene, Arguments& arguments) {
  const std::string left = arguments.word("the label of a hold");
  const std::string right = arguments.word("the label of a second hold");
  const auto order = token_of(scene, left) <=> token_of(scene, right);
  scene.print(left + (std::is_eq(order) ? " = " : std::is_lt(order) ? " < " : " > ") + right);
}

Fields fields_of_client(Scene& scene, const FakeClient& client) {
  Lines losses;
  losses.reserve(client.losses.size());
  for (const wire::Id id : client.losses) losses.push_back(scene.name_of_call(client, id));
  std::sort(losses.begin(), losses.end());
  return {{"losses", losses.empty() ? "none" : fmt::format("{}", fmt::join(losses, ","))},
          {"dropped", std::to_string(scene.dropped(client))}};
}

Fields fields_of_broker(const FakeBroker& node) {
  const wire::Report report = node.report();
  const char* role = report.primary ? "primary" : "standby";
  return {{"role", node.replica ? role : "down"},
          {"in-sync", report.in_sync ? "yes" : "no"},
          {"epoch", std::to_string(report.epoch.number)},
          {"holds", std::to_string(report.holds)}};
}

Fields fields_of_arbiter(const test::FakeArbiter& arbiter) {
  return {{"empty", arbiter.record.empty() ? "yes" : "no"},
          {"version", std::to_string(arbiter.record.version)},
          {"epoch", std::to_string(arbiter.record.epoch.number)},
          {"standbys", std::to_string(arbiter.record.standbys.size())}};
}

// Finds the subject once, since finding a broker by its role lets time pass.
std::function<Fields()> field_reader(Scene& scene, const std::string& name) {
  if (name == "arbiter") return [&arbiter = scene.world().arbiter] { return fields_of_arbiter(arbiter); };
  if (scene.is_client(name))
    return [&scene, &client = scene.client(name)] { return fields_of_client(scene, client); };
  return [&node = scene.broker(name)] { return fields_of_broker(node); };
}

void show_status(Scene& scene, Arguments& arguments) {
  const Fields fields = field_reader(scene, arguments.word("a client, a broker or 'arbiter'"))();
  std::string line;
  for (const std::string& name : arguments.remaining_words("a field"))
    line += (line.empty() ? "" : " ") + name + "=" + look_up(fields, "field of it", name);
  scene.print(line);
}

void await_status(Scene& scene, Arguments& arguments) {
  const auto read = field_reader(scene, arguments.word("a client, a broker or 'arbiter'"));
  const Duration limit = arguments.duration_option("within").value_or(longest_wait);
  const Fields wanted = arguments.remaining_options();
  if (wanted.empty()) throw StoryError("FIELD=VALUE is missing");
  const auto is_reached = [&] {
    const Fields fields = read();
    return std::all_of(wanted.begin(), wanted.end(), [&fields](const auto& field) {
      return look_up(fields, "field of it", field.first) == field.second;
    });
  };
  scene.world().run_until(is_reached, limit);
}

void require_note(Scene& scene, Arguments& arguments) {
  const FakeBroker& node = scene.broker(arguments.word("a broker"));
  const std::string text = fmt::format("{}", fmt::join(arguments.remaining_words("the text"), " "));
  if (node.notes(text)) return;
  const Lines notes = node.report().notes;
  throw std::runtime_error(fmt::format("no note has that text. The notes are: [{}]", fmt::join(notes, "; ")));
}

// Bounds state what is promised, and an exact time would change with every detail of the cores.
void require_bounds(Duration duration, Arguments& arguments) {
  const auto least = arguments.duration_option("at-least");
  const auto over = arguments.duration_option("over");
  const auto under = arguments.duration_option("under");
  if (!least && !over && !under) throw StoryError("a bound is missing");
  if ((least && duration < *least) || (over && duration <= *over) || (under && duration >= *under))
    throw std::runtime_error("it is " + format_duration(duration));
}

void require_remaining(Scene& scene, Arguments& arguments) {
  const Call& hold = scene.call(arguments.word("the label of a hold"));
  require_bounds(hold.client->core().remaining(hold.id), arguments);
}

void require_grace(Scene& scene, Arguments& arguments) {
  const Call& call = scene.call(arguments.word("the label of a hold"));
  const client::Claim* hold = call.client->core().find_hold(call.id);
  require_bounds(hold != nullptr ? call.client->group().grace(*hold) : Duration{}, arguments);
}

std::string fates_text(const wire::Fates& fates) {
  Lines names;
  for (const wire::Fate& fate : fates.first)
    names.emplace_back(name_of(static_cast<ClaimFate::Kind>(fate.type)));
  return names.empty() ? "nothing matched" : fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

std::string outcome_text(const Call& call) {
  const client::Outcome& outcome = call.client->outcomes.at(call.id);
  if (outcome.error) return fmt::format("failed ({})", error_name(outcome.error->code()));
  switch (call.kind) {
    case Call::Kind::acquire:
    case Call::Kind::detached_acquire:
      return "granted";
    case Call::Kind::sleep:
      return outcome.gave_up ? "gave up" : "woken";
    case Call::Kind::check:
      return outcome.yes ? "valid" : "stale";
    case Call::Kind::evict:
      return fmt::format("evicted {}", outcome.count);
    case Call::Kind::revoke:
      return fates_text(*outcome.fates);
    case Call::Kind::other:
      break;
  }
  return "done";
}

wire::Token token_of(Scene& scene, const std::string& label) {
  const Call& call = scene.call(label);
  if (!call.client->granted(call.id)) throw std::runtime_error(quoted(label) + " has not been granted");
  return call.client->token(call.id);
}

WorldCommands observation_commands() {
  const std::string bounds = "[at-least=D] [over=D] [under=D]";
  return {
      {"await",
       {"CALL... [within=120s]", "Lets time pass until each has ended, and prints how.", await_calls}},
      {"show",
       {"CALL...", "Prints whether each is pending, held, no longer held, or how it ended.", show_calls}},
      {"explain",
       {"CALL", "Lets time pass until it has ended, and prints its error message.", explain_error}},
      {"slots", {"HOLD...", "Prints the slots that each was given.", show_slots}},
      {"tokens", {"HOLD HOLD", "Prints which token is greater.", compare_tokens}},
      {"status",
       {"CLIENT|BROKER|arbiter FIELD...",
        "Prints a client's losses or dropped; a broker's role, in-sync, epoch or holds;\n"
        "      or the arbiter's empty, version, epoch or standbys.",
        show_status}},
      {"until",
       {"CLIENT|BROKER|arbiter FIELD=VALUE... [within=120s]", "Lets time pass until that is its status.",
        await_status}},
      {"expect-note", {"BROKER TEXT", "Fails unless a note in its status has that text.", require_note}},
      {"expect-remaining", {"HOLD " + bounds, "Fails unless it has that long left.", require_remaining}},
      {"expect-grace",
       {"HOLD " + bounds, "Fails unless it is revoked, with that long to stop.", require_grace}},
      {"start-timer", {"", "Starts the timer.", [](Scene& scene, Arguments&) { scene.start_timer(); }}},
      {"expect-elapsed",
       {bounds, "Fails unless the timer shows that.",
        [](Scene& scene, Arguments& arguments) { require_bounds(scene.elapsed(), arguments); }}},
  };
}

}  // namespace baton::scenario
