// The commands that break and mend machines, disks and the network.
#include "tests/scenarios/runner/commands.h"

namespace baton::scenario {
namespace {

template <void (test::World::*action)(FakeBroker&)>
void act_on_brokers(Scene& scene, Arguments& arguments) {
  for (const std::string& name : arguments.remaining_words("a broker"))
    (scene.world().*action)(scene.broker(name));
}

void reboot_broker(Scene& scene, Arguments& arguments) {
  scene.world().reboot(scene.broker(arguments.word("a broker")), Time(std::chrono::seconds(20)));
}

void restart_lone_broker(Scene& scene, Arguments& arguments) {
  if (scene.world().brokers.size() != 1)
    throw StoryError("this is for a lone broker. Use 'crash' and 'start'");
  scene.world().restart_broker(arguments.duration_option("down").value_or(std::chrono::milliseconds(100)));
}

void kill_client(Scene& scene, Arguments& arguments) {
  scene.world().kill(scene.client(arguments.word("a client")));
}

void reconnect_client(Scene& scene, Arguments& arguments) {
  FakeClient& client = scene.client(arguments.word("a client"));
  client.frozen = false;
  scene.world().connect(client);
}

template <bool frozen>
void set_frozen(Scene& scene, Arguments& arguments) {
  for (const std::string& name : arguments.remaining_words("a client or broker"))
    (scene.is_client(name) ? scene.client(name).frozen : scene.broker(name).frozen) = frozen;
}

template <bool cut>
void set_cut(Scene& scene, Arguments& arguments) {
  const std::string name = arguments.word("a client or broker");
  arguments.choice({"from"});
  if (!scene.is_client(name)) {
    FakeBroker& node = scene.broker(name);
    const std::map<std::string, bool*> links{{"peers", &node.cut_from_peers},
                                             {"arbiter", &node.cut_from_arbiter},
                                             {"clients", &node.cut_from_clients}};
    for (const std::string& other : arguments.remaining_words("peers, arbiter or clients"))
      *look_up(links, "link of a broker", other) = cut;
    return;
  }
  FakeClient& client = scene.client(name);
  if (const std::string other = arguments.word("a broker, or 'all'"); other == "all") {
    client.cut_off = cut;
  } else if (const client::Link link = scene.broker(other).index; client.cut_from.value_or(link) != link) {
    throw StoryError("a client can be cut from one broker at a time, or from all. Mend the other cut first");
  } else {
    client.cut_from = cut ? std::optional(link) : std::nullopt;
  }
}

void set_latency(Scene& scene, Arguments& arguments) {
  const std::string name = arguments.word("a client or broker");
  Duration& latency = scene.is_client(name) ? scene.client(name).latency : scene.broker(name).distance;
  latency = arguments.duration();
}

void set_disk(Scene& scene, Arguments& arguments) {
  FakeBroker& node = scene.broker(arguments.word("a broker"));
  const std::string state = arguments.choice({"stalled", "full", "working"});
  node.disk_stalled = state == "stalled";
  node.disk_full = state == "full";
}

void set_arbiter(Scene& scene, Arguments& arguments) {
  test::FakeArbiter& arbiter = scene.world().arbiter;
  const std::string state = arguments.choice({"down", "up", "wiped"});
  arbiter.down = state == "down";
  arbiter.swap_delay = arguments.duration_option("swap-delay").value_or(Duration{});
  if (state == "wiped") arbiter.record = {};
}

void set_hearing(Scene& scene, Arguments& arguments) {
  FakeBroker& node = scene.broker(arguments.word("a broker"));
  node.on_peer_frame = [heard = arguments.choice({"nothing", "beats", "everything"})](const auto& frame) {
    return heard == "everything" ||
           (heard == "beats" && std::holds_alternative<broker::peer::Beat>(frame.message));
  };
}

void drop_frames(Scene& scene, Arguments& arguments) {
  using wire::BrokerFrame;
  using wire::ClientFrame;
  struct Kind {
    bool (*is_received)(const BrokerFrame&) = nullptr;
    bool (*is_sent)(const ClientFrame&) = nullptr;
  };
  static const std::map<std::string, Kind> kinds{
      {"Granted", {.is_received = test::carries<wire::Granted, BrokerFrame>}},
      {"Denied", {.is_received = test::carries<wire::Denied, BrokerFrame>}},
      {"Lost", {.is_received = test::carries<wire::Lost, BrokerFrame>}},
      {"Done", {.is_received = test::carries<wire::Done, BrokerFrame>}},
      {"Refused",
       {.is_received =
            [](const BrokerFrame& frame) { return std::holds_alternative<wire::Refused>(frame); }}},
      {"Release", {.is_sent = test::carries<wire::Release, ClientFrame>}},
      {"ReleaseDetached", {.is_sent = test::carries<wire::ReleaseDetached, ClientFrame>}},
  };
  const Kind& kind = look_up(kinds, "message that can be dropped", arguments.word("a kind of message"));
  arguments.choice({kind.is_sent != nullptr ? "from" : "to"});
  FakeClient& client = scene.client(arguments.word("a client"));
  const std::uint32_t times = arguments.number_option("times").value_or(UINT32_MAX);
  const auto filter = [times, &dropped = scene.dropped(client)](auto matches) {
    return [left = times, matches, &dropped](const auto& frame) mutable {
      if (left == 0 || !matches(frame)) return true;
      --left;
      ++dropped;
      return false;
    };
  };
  if (kind.is_sent != nullptr) client.on_send = filter(kind.is_sent);
  if (kind.is_received != nullptr) client.on_receive = filter(kind.is_received);
}

}  // namespace

WorldCommands fault_commands() {
  using test::World;
  const std::string link = "CLIENT from BROKER|all, or BROKER from peers|arbiter|clients...";
  return {
      {"crash",
       {"BROKER...", "Kills it. What it had not yet written is lost.", act_on_brokers<&World::crash>}},
      {"cut-power",
       {"BROKER...", "Crashes it, and closes no connection.", act_on_brokers<&World::cut_power>}},
      {"reboot", {"BROKER", "Crashes it, and its clock starts anew.", reboot_broker}},
      {"wipe", {"BROKER...", "Crashes it, and empties its data folder.", act_on_brokers<&World::wipe>}},
      {"stop",
       {"BROKER...", "Asks it to hand over and exit, as SIGTERM does.", act_on_brokers<&World::stop>}},
      {"start", {"BROKER...", "Starts it again.", act_on_brokers<&World::start>}},
      {"restart",
       {"[down=100ms]", "Crashes a lone broker, waits, and starts it again.", restart_lone_broker}},
      {"kill", {"CLIENT", "Freezes it, and closes its connections.", kill_client}},
      {"revive", {"CLIENT", "Undoes 'kill'.", reconnect_client}},
      {"freeze", {"CLIENT|BROKER...", "Pauses it, as SIGSTOP does.", set_frozen<true>}},
      {"thaw", {"CLIENT|BROKER...", "Undoes 'freeze'.", set_frozen<false>}},
      {"cut", {link, "Loses every frame between them, and tells neither.", set_cut<true>}},
      {"mend", {link, "Undoes 'cut'.", set_cut<false>}},
      {"latency",
       {"CLIENT|BROKER DURATION", "Sets a client's latency, or what a broker adds to each client's.",
        set_latency}},
      {"disk", {"BROKER stalled|full|working", "Breaks or mends its disk.", set_disk}},
      {"arbiter",
       {"down|up|wiped [swap-delay=0s]", "A delayed swap is reported as failed, and lands late.",
        set_arbiter}},
      {"hear", {"BROKER nothing|beats|everything", "Sets what reaches it from its peers.", set_hearing}},
      {"drop",
       {"KIND to|from CLIENT [times=N]",
        "Loses the frames that carry such a message. It replaces any earlier 'drop' in that direction.",
        drop_frames}},
  };
}

}  // namespace baton::scenario
