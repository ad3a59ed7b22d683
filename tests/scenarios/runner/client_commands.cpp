// The commands that make a client's calls. Only this file knows how a client's core is called.
#include "common/base/text.h"
#include "tests/scenarios/runner/commands.h"

namespace baton::scenario {
namespace {

// A call with a label goes on while the story does. Any other is waited for, and its outcome is printed.
void follow(Scene& scene, Arguments& arguments, const Call& call) {
  if (const auto label = arguments.label()) return scene.name(*label, call);
  arguments.require_all_taken();  // A mistyped option could otherwise show as a wait that never ends.
  call.client->await(call.id);
  scene.print(outcome_text(call));
}

wire::Id own_call(Scene& scene, const FakeClient& client, Arguments& arguments) {
  const std::string label = arguments.word("the label of a call");
  const Call& call = scene.call(label);
  if (call.client != &client) throw StoryError(quoted(label) + " is another client's");
  return call.id;
}

Call start_acquire(FakeClient& client, Arguments& arguments) {
  const Lines names = arguments.remaining_words("the lock's name");
  const bool detached = arguments.yes_or_no_option("detached").value_or(false);
  const wire::Id id =
      client.ask({.terms = {.name = names.front(),
                            .ttl = arguments.duration_option("ttl").value_or(Duration{}),
                            .min_hold = arguments.duration_option("min-hold").value_or(Duration{}),
                            .shared = arguments.yes_or_no_option("shared").value_or(false),
                            .limit = arguments.number_option("limit").value_or(0)},
                  .owner = arguments.text_option("owner").value_or(""),
                  .detached = detached,
                  .timeout = arguments.duration_option("timeout"),
                  .also = {names.begin() + 1, names.end()}});
  return {&client, id, detached ? Call::Kind::detached_acquire : Call::Kind::acquire};
}

void ask_for_lock(Scene& scene, FakeClient& client, Arguments& arguments) {
  follow(scene, arguments, start_acquire(client, arguments));
}

void hold_lock(Scene& scene, FakeClient& client, Arguments& arguments) {
  const Call call = start_acquire(client, arguments);
  if (const auto label = arguments.label()) scene.name(*label, call);
  arguments.require_all_taken();
  if (const auto& error = client.await(call.id).error)
    throw std::runtime_error(std::string("it was not granted: ") + error->what());
}

void release_hold(Scene& scene, FakeClient& client, Arguments& arguments) {
  const wire::Id hold = own_call(scene, client, arguments);
  if (!arguments.yes_or_no_option("confirmed").value_or(false)) return client.release(hold);
  follow(scene, arguments, {&client, client.core().release(hold)});
}

void renew_hold(Scene& scene, FakeClient& client, Arguments& arguments) {
  const wire::Id hold = own_call(scene, client, arguments);
  follow(scene, arguments, {&client, client.core().renew(hold, arguments.duration_option("ttl"))});
}

void cancel_call(Scene& scene, FakeClient& client, Arguments& arguments) {
  client.core().cancel(own_call(scene, client, arguments));
}

void check_token(Scene& scene, FakeClient& client, Arguments& arguments) {
  const std::string name = arguments.word("the lock's name");
  const std::string hold = arguments.word("the label of a hold, or 'made-up'");
  const wire::Token token = hold == "made-up" ? 1 : token_of(scene, hold);
  follow(scene, arguments, {&client, client.core().check(name, token), Call::Kind::check});
}

void sleep_on_condition(Scene& scene, FakeClient& client, Arguments& arguments) {
  const wire::Id hold = own_call(scene, client, arguments);
  const std::string condition = arguments.word("the condition");
  const wire::Id id = client.core().sleep(hold, condition, arguments.duration_option("timeout"));
  follow(scene, arguments, {&client, id, Call::Kind::sleep});
}

void notify_condition(Scene& scene, FakeClient& client, Arguments& arguments) {
  const wire::Id hold = own_call(scene, client, arguments);
  const std::string condition = arguments.word("the condition");
  client.core().notify(hold, condition, arguments.yes_or_no_option("all").value_or(false));
}

void evict_holders(Scene& scene, FakeClient& client, Arguments& arguments) {
  const wire::Id id = client.group().request(wire::Evict{arguments.word("the lock's name")});
  follow(scene, arguments, {&client, id, Call::Kind::evict});
}

void force_promotion(Scene& scene, FakeClient& client, Arguments& arguments) {
  const FakeBroker& node = scene.broker(arguments.word("a broker"));
  follow(scene, arguments,
         {&client, client.group().query(wire::Promote{0, node.report().epoch.number}, node.index)});
}

void open_session(Scene& scene, FakeClient& client, Arguments& arguments) {
  follow(scene, arguments, {&client, client.core().connect()});
}

}  // namespace

const ClientCommands& client_commands() {
  static const std::string terms =
      "NAME... [ttl=D] [min-hold=D] [timeout=D] [owner=TEXT] [limit=N] [shared=no] [detached=no]";
  static const ClientCommands commands{
      {"ask", {terms, "Calls for the locks, all or none.", ask_for_lock}},
      {"hold",
       {terms, "Asks, and waits even with a label. The story fails unless it is granted.", hold_lock}},
      {"release", {"HOLD [confirmed=no]", "Lets go. Only a confirmed release is a call.", release_hold}},
      {"renew", {"HOLD [ttl=D]", "Calls to restart the TTL.", renew_hold}},
      {"cancel", {"CALL", "Gives up a wait.", cancel_call}},
      {"check",
       {"NAME HOLD|made-up", "Calls to learn whether that hold's token is valid for the name.", check_token}},
      {"sleep",
       {"HOLD CONDITION [timeout=D]", "Calls to let go until notified, and then hold again.",
        sleep_on_condition}},
      {"notify", {"HOLD CONDITION [all=no]", "Wakes one sleeper, or all.", notify_condition}},
      {"evict", {"NAME", "Calls to evict the lock's holders.", evict_holders}},
      {"promote", {"BROKER", "Calls to make the broker primary by force.", force_promotion}},
      {"connect", {"", "Calls to open a session.", open_session}},
      {"close",
       {"", "Ends the session.", [](Scene&, FakeClient& client, Arguments&) { client.core().close(); }}},
  };
  return commands;
}

}  // namespace baton::scenario
