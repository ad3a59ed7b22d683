#include "tests/sim/network.h"

#include "tests/sim/describe.h"

namespace baton::sim {
namespace {

using test::Machine;

constexpr std::array<std::pair<std::string_view, Path>, 21> paths_by_log_line{{
    {"recovered ", Path::recovery},
    {" was silent for ", Path::takeover},
    {"the connection to ", Path::takeover},
    {" took over in epoch ", Path::two_primaries},
    {"handing over to ", Path::handover},
    {"its disk is failing", Path::disk_handover},
    {"an operator forced it", Path::forced_takeover},
    {"a client cannot reach it either", Path::unarbitrated_takeover},
    {"so it joins as a new member", Path::folder_displaced},
    {"no member has the original", Path::moved_takeover},
    {"dropping standby ", Path::standby_dropped},
    {" has a new id", Path::stranger},
    {"every member is ready for the change to --arbiter", Path::arbiter_changed},
    {"every member is ready for the change to one broker", Path::went_alone},
    {"proposing to form a group", Path::group_formed},
    {", with no primary", Path::leaderless_change},
    {" has called off the change", Path::change_called_off},
    {"in the middle of a change", Path::pledge_kept},
    {"and not that of its settings", Path::flag_overruled},
    {"deadlock: ", Path::deadlock},
    {") evicted session ", Path::eviction},
}};

}  // namespace

std::vector<Duration> Network::trips(Machine from, Machine to, Duration usual) {
  if (from == to) return {usual};
  if (cut.contains({from, to}) || (stormy && dice_.one_in(plan_.lost))) {
    if (log_.shows(Detail::frames)) log_.say("  lost: {} > {}", name_of(from), name_of(to));
    return {};
  }
  if (!stormy || plan_.gentle) return {usual + plan_.latency / 2};
  if (const auto found = slow.find({from, to}); found != slow.end()) usual += found->second;
  std::vector<Duration> delays{usual + dice_.up_to(plan_.latency)};
  if (dice_.one_in(plan_.delayed)) delays.front() += dice_.skewed(4s);
  if (dice_.one_in(plan_.repeated)) delays.push_back(usual + dice_.skewed(6s));
  return delays;
}

Duration Network::disk_delay(Duration usual) {
  return stormy && !plan_.gentle && dice_.one_in(10) ? dice_.skewed(1s) : dice_.up_to(2 * usual);
}

void Network::trace(Machine from, Machine to, const auto& frame) {
  if (log_.shows(Detail::frames)) log_.say("  {} > {}  {}", name_of(from), name_of(to), describe(frame));
}

void Network::sent(Machine from, Machine to, const wire::ClientFrame& frame) {
  trace(from, to, frame);
  if (const auto* bundle = std::get_if<wire::Bundle>(&frame))
    log_.count(Path::closed_client, std::ranges::count(bundle->parcels, "", &wire::Parcel::frame) != 0);
  const auto* requests = std::get_if<wire::Requests>(&frame);
  if (requests == nullptr) return;
  order_.sent(from, *requests);
  for (const wire::Request& request : requests->items) {
    log_.count(Path::hold_survived, std::holds_alternative<wire::ListHold>(request));
    log_.count(Path::counter_raised,
               plan_.deployment.majority && std::holds_alternative<wire::Raise>(request));
    if (const auto* wait = std::get_if<wire::ListWait>(&request))
      log_.count(wait->rank != 0 ? Path::wait_ranked : Path::wait_aged);
    if (const auto* cancel = std::get_if<wire::Cancel>(&request))
      log_.count(Path::crossed_grant,
                 grants_sent_.erase({from, cancel->id}) != 0 && !plan_.deployment.majority);
  }
}

void Network::sent(Machine from, Machine to, const wire::BrokerFrame& frame) {
  trace(from, to, frame);
  if (const auto* refused = std::get_if<wire::Refused>(&frame)) {
    log_.count(Path::stale_epoch, refused->code == wire::Code::wrong_epoch);
    log_.count(Path::disk_refusal, refused->code == wire::Code::storage);
  }
  const auto* events = std::get_if<wire::Events>(&frame);
  if (events == nullptr) return;
  order_.sent(to, *events);
  for (const wire::Event& event : events->items) {
    const auto* granted = std::get_if<wire::Granted>(&event);
    if (granted == nullptr) continue;
    grants_sent_.emplace(to, granted->id);
    log_.count(Path::young_vote, plan_.deployment.majority && granted->young);
    if (dice_.one_in(20)) on_delicate_step(from);
  }
}

void Network::sent(Machine from, Machine to, const broker::peer::Frame& frame) {
  if (from != to) trace(from, to, frame.message);
  const auto* ack = std::get_if<broker::peer::Ack>(&frame.message);
  log_.count(Path::changes_missed, ack != nullptr && ack->missing);
  const auto* piece = std::get_if<broker::peer::Piece>(&frame.message);
  log_.count(Path::snapshot_in_pieces, piece != nullptr && piece->cursor != 0);
  log_.count(Path::snapshot_restarted, std::holds_alternative<broker::peer::StartOver>(frame.message));
}

void Network::logged(Machine who, std::string_view line) {
  log_.say("{}: {}", name_of(who), line);
  on_logged(who, line);
  for (const auto& [text, path] : paths_by_log_line) log_.count(path, line.find(text) != line.npos);
  log_.count(Path::lease_ran_out, line.ends_with("heartbeats stopped") && line.find(" 0 holds") == line.npos);
  if (const std::size_t end = line.find("), which holds"); end != line.npos) {
    const std::size_t start = line.rfind('(', end) + 1;
    evicted.emplace(line.substr(start, end - start));
  }
  if (!line.starts_with("session ") && !line.starts_with("time is up")) on_delicate_step(who);
}

void Network::swapped(Machine by, const broker::Roster& roster, bool late, bool answered) {
  if (log_.shows(Detail::events)) log_.say("arbiter: {} swaps in {}", name_of(by), describe(roster));
  log_.count(Path::late_swap, late);
  log_.count(Path::unanswered_swap, !answered);
  on_delicate_step(by);
}

}  // namespace baton::sim
