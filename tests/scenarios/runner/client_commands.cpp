// The commands that make a client's calls. Only this file knows how a client's core is called.
#include "common/base/text.h"
#include "common/wire/packing.h"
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

wire::Rate rate_option(Arguments& arguments) {
  return {arguments.number_option("rate").value_or(0), arguments.duration_option("per").value_or(Duration{})};
}

wire::JobTerms job_options(Arguments& arguments) {
  const bool preempts = arguments.yes_or_no_option("preempt").value_or(false);
  const bool supersedes = arguments.yes_or_no_option("supersede").value_or(false);
  const std::string once = arguments.text_option("once").value_or("");
  return {
      .permits = arguments.number_option("permits").value_or(0),
      .priority = std::stoi(arguments.text_option("priority").value_or("0")),
      .rate = rate_option(arguments),
      .newest = preempts     ? wire::Newest::preempt
                : supersedes ? wire::Newest::supersede
                             : wire::Newest::no,
      .once_key = once,
      .remember = arguments.duration_option("remember").value_or(std::chrono::hours(once.empty() ? 0 : 1)),
      .is_throttle = arguments.yes_or_no_option("throttle").value_or(false)};
}

Call start_acquire(FakeClient& client, Arguments& arguments) {
  const Lines names = arguments.remaining_words("the lock's name");
  const bool detached = arguments.yes_or_no_option("detached").value_or(false);
  client::ClaimSpec spec{.terms = {.name = names.front(),
                                   .ttl = arguments.duration_option("ttl").value_or(Duration{}),
                                   .min_hold = arguments.duration_option("min-hold").value_or(Duration{}),
                                   .shared = arguments.yes_or_no_option("shared").value_or(false),
                                   .limit = arguments.number_option("limit").value_or(0)},
                         .owner = arguments.text_option("owner").value_or(""),
                         .detached = detached,
                         .timeout = arguments.duration_option("timeout"),
                         .also = {names.begin() + 1, names.end()}};
  if (const wire::JobTerms job = job_options(arguments); !packing::is_zero(job)) {
    spec.terms.job = job;
    spec.terms.revision = wire::Revision::release_0_2;
  }
  const bool holds_nothing = detached || spec.terms.job->is_throttle;
  return {&client, client.ask(std::move(spec)),
          holds_nothing ? Call::Kind::detached_acquire : Call::Kind::acquire};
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

void revoke_claims(Scene& scene, FakeClient& client, Arguments& arguments) {
  wire::Revoke request{arguments.word("the lock's name")};
  if (const auto hold = arguments.text_option("hold")) request.token = token_of(scene, *hold);
  if (const auto waiter = arguments.text_option("waiter"))
    request.waiter = "client" + std::to_string(scene.client(*waiter).machine().index);
  request.grace = arguments.duration_option("grace").value_or(Duration{});
  request.force = arguments.yes_or_no_option("force").value_or(false);
  follow(scene, arguments, {&client, client.group().request(request), Call::Kind::revoke});
}

void pause_prefix(Scene& scene, FakeClient& client, Arguments& arguments) {
  const wire::Pause request{arguments.word("the prefix"), 0, arguments.text_option("reason").value_or("")};
  follow(scene, arguments, {&client, client.group().request(request)});
}

void resume_prefix(Scene& scene, FakeClient& client, Arguments& arguments) {
  follow(scene, arguments, {&client, client.group().request(wire::Resume{arguments.word("the prefix")})});
}

void define_name(Scene& scene, FakeClient& client, Arguments& arguments) {
  wire::Define request{arguments.word("the lock's name")};
  wire::Definition& definition = request.definition;
  definition.items = split_list(arguments.text_option("items").value_or(""));
  definition.limit = arguments.number_option("limit").value_or(definition.items.size());
  definition.rate = rate_option(arguments);
  const auto max_waiters = arguments.number_option("max-waiters");
  definition.bounds_queue = max_waiters.has_value();
  definition.max_waiters = max_waiters.value_or(0);
  follow(scene, arguments, {&client, client.group().request(request)});
}

void mark_done(Scene& scene, FakeClient& client, Arguments& arguments) {
  const wire::Id hold = own_call(scene, client, arguments);
  follow(scene, arguments, {&client, client.core().mark_done(hold)});
}

Secret handle_of(Scene& scene, Arguments& arguments) {
  const Call& call = scene.call(arguments.word("the label of a detached hold"));
  return call.client->await(call.id).handle;
}

void adopt_hold(Scene& scene, FakeClient& client, Arguments& arguments) {
  client::ClaimSpec spec{{.handle = handle_of(scene, arguments), .revision = wire::Revision::release_0_2}};
  spec.terms.job.edit().adopts = true;
  follow(scene, arguments, {&client, client.ask(std::move(spec)), Call::Kind::acquire});
}

void detach_hold(Scene& scene, FakeClient& client, Arguments& arguments) {
  const wire::Id hold = own_call(scene, client, arguments);
  follow(scene, arguments, {&client, client.core().detach(hold, arguments.duration())});
}

void release_by_handle(Scene& scene, FakeClient& client, Arguments& arguments) {
  const wire::ReleaseDetached request{handle_of(scene, arguments)};
  follow(scene, arguments, {&client, client.group().request(request)});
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
      "NAME... [ttl=D] [min-hold=D] [timeout=D] [owner=TEXT] [limit=N] [shared=no] [detached=no]\n"
      "      [permits=K] [priority=P] [rate=N per=D] [throttle=no] [supersede=no] [preempt=no] [once=KEY] "
      "[remember=1h]";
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
      {"revoke",
       {"NAME [hold=HOLD] [waiter=CLIENT] [grace=D] [force=no]", "Calls to end its holds, or those claims.",
        revoke_claims}},
      {"pause", {"PREFIX [reason=TEXT]", "Calls to stop the grants under it.", pause_prefix}},
      {"resume", {"PREFIX", "Calls to undo 'pause'.", resume_prefix}},
      {"define",
       {"NAME [limit=N] [items=A,B] [rate=N per=D] [max-waiters=N]",
        "Calls to define it, or with no option, undefine it.", define_name}},
      {"mark", {"HOLD", "Calls to mark its job done.", mark_done}},
      {"adopt", {"DETACHED", "Calls to take over that hold, by its handle.", adopt_hold}},
      {"detach",
       {"HOLD TTL", "Calls to give it a handle, which the call's label then stands for.", detach_hold}},
      {"free", {"DETACHED", "Calls to release that hold, by its handle.", release_by_handle}},
      {"promote", {"BROKER", "Calls to make the broker primary by force.", force_promotion}},
      {"connect", {"", "Calls to open a session.", open_session}},
      {"close",
       {"", "Ends the session.", [](Scene&, FakeClient& client, Arguments&) { client.core().close(); }}},
  };
  return commands;
}

}  // namespace baton::scenario
