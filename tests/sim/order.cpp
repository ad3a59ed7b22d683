#include "tests/sim/order.h"

#include <algorithm>

namespace baton::sim {

using namespace std::chrono_literals;

void Order::asked(test::Machine client, wire::Id id, const client::ClaimSpec& spec) {
  Wait& wait = waits_[{client, id}] = {spec.also, kind_of(spec.terms), world_.now(), spec.terms.job->priority,
                                       spec.newest_wins()};
  wait.names.push_back(spec.terms.name);
}

void Order::sent(test::Machine client, const wire::Requests& frame) {
  stamps_.emplace(std::pair(client, frame.stamp), world_.now());
  for (std::size_t index = 0; index < frame.items.size(); ++index) {
    if (const auto* listed = std::get_if<wire::ListWait>(&frame.items[index])) {
      if (const auto found = waits_.find({client, listed->id}); found != waits_.end()) {
        found->second.listed = true;
        log_.count(Path::superseded_listed, found->second.superseded || found->second.revoked_in != 0);
      }
    }
    const auto* acquire = std::get_if<wire::Acquire>(&frame.items[index]);
    const auto found =
        acquire != nullptr && !acquire->once ? waits_.find({client, acquire->id}) : waits_.end();
    if (found == waits_.end()) continue;
    const std::pair request(frame.session, frame.first + index);
    const auto before = std::exchange(found->second.request, request);
    if (before && before->first == frame.session && before != request)
      throw Violation("order", fmt::format("{} polls in wait {}", name_of(client), acquire->id));
  }
  // A new session queues its waits anew.
  for (auto it = waits_.lower_bound({client, 0}); it != waits_.end() && it->first.first == client; ++it) {
    Wait& wait = it->second;
    if (wait.queued_at != never && wait.session != frame.session) wait.interrupted = true;
    if (frame.session > wait.revoked_in) wait.revoked_in = 0;
  }
}

void Order::sent(test::Machine client, const wire::Events& frame) {
  if (frame.epoch.number > newest_.number) newest_ = frame.epoch;
  for (const wire::Event& event : frame.items) {
    if (const auto* granted = std::get_if<wire::Granted>(&event)) note_grant(client, *granted, frame.epoch);
    if (const auto* denied = std::get_if<wire::Denied>(&event)) note_denial(client, *denied, frame.session);
    const auto* queued = std::get_if<wire::Queued>(&event);
    const auto found = queued != nullptr ? waits_.find({client, queued->id}) : waits_.end();
    if (found == waits_.end() || found->second.queued_at != never) continue;
    found->second.queued_at = world_.now();
    found->second.epoch = frame.epoch;
    found->second.session = frame.session;
  }
}

void Order::note_denial(test::Machine client, const wire::Denied& denied, wire::SessionId session) {
  const auto found = waits_.find({client, denied.id});
  if (found == waits_.end()) return;
  if (denied.revoked) found->second.revoked_in = session;
  // A repeatable wait gets the same code in its old session, when it takes its own place in a new one.
  if (denied.code == wire::Code::superseded && found->second.newest_wins)
    log_.count(Path::superseded, !std::exchange(found->second.superseded, true));
}

void Order::note_grant(test::Machine client, const wire::Granted& granted, wire::Epoch epoch) {
  const auto found = waits_.find({client, granted.id});
  if (found == waits_.end()) return;
  Wait& wait = found->second;
  wait.granted_in = std::min(wait.granted_in, epoch.number);
  const auto heard = stamps_.find({client, granted.heard});
  const Time after = heard != stamps_.end() ? heard->second + granted.after * 99 / 100 : wait.asked_at;
  wait.granted_after = std::min(wait.granted_after, after);
}

void Order::interrupted(test::Machine client) {
  for (auto it = waits_.lower_bound({client, 0}); it != waits_.end() && it->first.first == client; ++it)
    it->second.interrupted = true;
}

Time Order::granted(test::Machine client, wire::Id id, wire::Token token) {
  auto node = waits_.extract({client, id});
  if (node.empty()) return {};
  Wait& wait = node.mapped();
  wait.token = token;
  if (wait.superseded || wait.revoked_in != 0)
    throw Violation("newest",
                    fmt::format("wait {} of {} was superseded or revoked, and granted", id, name_of(client)));
  for (const auto& [key, other] : granted_) {
    check(node.key(), wait, other);
    check(key, other, wait);
  }
  // Only a wait that is still open can be compared with these again.
  Time oldest = world_.now();
  for (const auto& [key, open] : waits_) oldest = std::min(oldest, open.asked_at);
  std::erase_if(granted_, [oldest](const auto& one) { return one.second.granted_at < oldest; });
  wait.granted_at = world_.now();
  return granted_.emplace_back(node.key(), std::move(wait)).second.granted_after;
}

void Order::check(const Key& key, const Wait& earlier, const Wait& later) {
  const bool same_epoch = earlier.epoch == newest_;
  if (earlier.queued_at == never || earlier.interrupted || !(same_epoch || kept_across_epochs_)) return;
  // In async, a deposed primary serves those who still reach it, while its successor recovers.
  if (later.granted_in < earlier.epoch.number) return;
  // A listed wait may be placed by its age, which is only as good as the network and the clocks.
  const Duration doubt = same_epoch && !later.listed ? 0us : 5ms + (world_.now() - earlier.asked_at) / 50;
  // A stored hold can be told of in a later epoch than the one that granted it.
  const bool is_lower = later.priority < earlier.priority && !later.listed;
  if ((is_lower ? later.granted_after : later.asked_at) <= earlier.queued_at + doubt) return;
  const bool contend = earlier.newest_wins && later.newest_wins && !is_lower;
  if (contend && same_epoch && !earlier.listed && later.queued_at < earlier.granted_after &&
      !later.interrupted && later.epoch == newest_) {
    throw Violation("newest", fmt::format("wait {} of {} was granted while a newer one waited", key.second,
                                          name_of(key.first)));
  }
  if (later.priority > earlier.priority || !conflict(earlier.kind, later.kind)) return;
  const auto name =
      std::find_first_of(earlier.names.begin(), earlier.names.end(), later.names.begin(), later.names.end());
  if (name == earlier.names.end()) return;
  log_.count(Path::priority_checked, is_lower);
  log_.count(same_epoch ? Path::order_checked : Path::order_checked_across_epochs);
  if (earlier.token < later.token) return;
  throw Violation("order", fmt::format("wait {} of {} on {} got token {}, after a later acquire got {}",
                                       key.second, name_of(key.first), *name, earlier.token, later.token));
}

}  // namespace baton::sim
