// batond witness: an arbiter for those who have no etcd. One record for each group, in SQLite.
#include <fmt/core.h>

#include <map>

#include "broker/arbiter/witness_messages.h"
#include "broker/server/authenticator.h"
#include "broker/server/listen.h"
#include "broker/server/log.h"
#include "broker/server/message_guard.h"
#include "broker/server/reload.h"
#include "broker/server/server.h"
#include "broker/server/signals.h"
#include "broker/store/store.h"
#include "common/base/text.h"
#include "common/system/clock.h"
#include "common/wire/codec.h"

namespace baton::broker {
namespace {

constexpr std::size_t group_limit = 1024;
constexpr std::int64_t largest_request = 65'536;

// A client would skip a witness's answer unread, and report only silence.
bool is_from_client(std::string_view request) {
  try {
    decode_client_frame(request);
    return true;
  } catch (const DecodeError&) {
    return false;
  }
}

class Witness {
 public:
  explicit Witness(const std::filesystem::path& folder) : store_(folder, Store::Purpose::witness) {
    for (const Row& row : store_.read()) {
      const auto record = std::get<witness::Record>(witness::decode(row.body));
      groups_[record.group] = {row.key, record.roster};
    }
  }

  std::string answer(std::string_view request, const Access& access) {
    try {
      const witness::Message message = witness::decode(request);
      const auto* ask = std::get_if<witness::Ask>(&message);
      if (ask == nullptr) throw std::runtime_error("expected a read or a swap");
      if (access.role == Role::none || (!access.name.empty() && access.role != Role::broker) ||
          !access.reaches(ask->group))
        throw std::runtime_error("its [[keys]] do not give this broker's key the group " +
                                 quoted(ask->group));
      if (!ask->next.empty() && roster_of(ask->group) == ask->expected) store(ask->group, ask->next);
      return witness::encode(witness::Tell{ask->call, roster_of(ask->group)});
    } catch (const std::runtime_error& error) {
      if (!is_from_client(request)) return witness::encode(witness::Tell{.failure = error.what()});
      return encode(
          wire::Refused{wire::Code::malformed,
                        "this is a witness, which keeps no locks: give --broker the brokers' addresses"});
    }
  }

 private:
  struct Group {
    std::uint64_t key = 0;
    Roster roster;
  };

  [[nodiscard]] Roster roster_of(const std::string& name) const {
    const auto found = groups_.find(name);
    return found == groups_.end() ? Roster{} : found->second.roster;
  }

  void store(const std::string& name, const Roster& roster) {
    const std::uint64_t key = groups_.contains(name) ? groups_.at(name).key : groups_.size();
    if (key >= group_limit || name.size() > witness::group_name_bytes) {
      throw std::runtime_error(fmt::format("a witness keeps {} groups, with names of up to {} bytes",
                                           group_limit, witness::group_name_bytes));
    }
    store_.write({.facts = {{witness::Record::kind, key, witness::encode(witness::Record{name, roster})}}});
    if (roster == roster_of(name)) return;  // A member only wanted to know that the disk works.
    groups_[name] = {key, roster};
    log(Severity::info,
        fmt::format("group {}: epoch {}, primary is broker {}, standbys in sync: {}", quoted(name),
                    roster.epoch.number, roster.primary, roster.standbys.size()));
  }

  Store store_;
  std::map<std::string, Group> groups_;
};

}  // namespace

void serve_as_witness(const Settings& settings, int stop_signals) {
  Witness witness(settings.data);
  Keyring keyring(settings);
  zmq::context_t context;
  const Authenticator authenticator(context, keyring, Keyring::Door::brokers);
  zmq::socket_t router = make_socket(context, zmq::socket_type::router);
  router.set(zmq::sockopt::maxmsgsize, largest_request);
  MessageGuard guard(settings.listen, 2 * largest_request);
  listen_on(router, settings.listen, settings);
  log(Severity::info, fmt::format("batond {} listening on {} as a witness, with data in {}", BATON_VERSION,
                                  escaped(settings.listen.text()), escaped(settings.data.string())));

  std::vector<zmq::pollitem_t> items{{router.handle(), 0, ZMQ_POLLIN, 0},
                                     {nullptr, stop_signals, ZMQ_POLLIN, 0}};
  for (;;) {
    if (items.back().revents != 0) {
      if (!next_signal_is_reload(stop_signals)) break;
      reload_config(settings, keyring);
    }
    if (zmq::message_t route, body; try_receive(router, route)) {
      while (try_receive(router, body) && body.more()) continue;
      guard.note_message(zmq_msg_get(body.handle(), ZMQ_SRCFD));
      const std::string reply = witness.answer(body.to_string_view(), keyring.access_of(body));
      if (try_send(router, route.to_string_view(), zmq::send_flags::sndmore)) try_send(router, reply);
    } else {
      guard.note_drained();
    }
    guard.look(BootClock::now());
    const std::chrono::milliseconds timeout(poll_timeout(guard.deadline(), BootClock::now()));
    despite_signals([&] { return zmq::poll(items, timeout); });
  }
  log(Severity::info, "stopping");
}

}  // namespace baton::broker
