#include "broker/replica/membership.h"

#include <utility>

namespace baton::broker {
namespace {

constexpr std::size_t outdated_flags_kept = 32;

}  // namespace

Membership::Membership(ArbiterName flag, bool has_peers, bool has_data, MembershipRecord stored)
    : flag_(std::move(flag)), has_peers_(has_peers), stored_(std::move(stored)), latest_(stored_) {
  // No roster names a folder that has no data, so it is free to join any group.
  if (!has_data) latest_ = {};
  // Its flags have been brought up to date, so any that it is given from now on are meant.
  if (!has_peers && latest_.arrangement.alone) latest_.outdated_flags.clear();
  is_edited_ = std::exchange(stored_, latest_) != latest_;
  settle();
}

bool Membership::is_flag_outdated() const {
  return std::ranges::count(stored_.outdated_flags, flag_.text) != 0;
}

// Any other flag may be a new address of the same arbiter. If it is not, the rosters there will show that.
void Membership::settle() {
  is_alone_ = !has_peers_ || stored_.removed || (arrangement().alone && is_flag_outdated());
  arbiter_ = is_alone_ ? ArbiterName{} : is_flag_outdated() ? arrangement().arbiter : flag_;
}

void Membership::adopt(const Arrangement& arrangement, bool removed) {
  MembershipRecord& record = edit();
  std::vector<std::string>& outdated = record.outdated_flags;
  for (const std::string& text : {record.arrangement.arbiter.text, flag_.text}) {
    std::erase(outdated, text);
    if (!text.empty()) outdated.push_back(text);
  }
  std::erase(outdated, arrangement.arbiter.text);
  while (outdated.size() > outdated_flags_kept) outdated.erase(outdated.begin());
  record.arrangement = arrangement;
  record.removed = removed;
  record.pledge.binding = false;
}

void Membership::note_address(const ArbiterName& address) {
  if (address == flag_ && address.arbitration != Arbitration::none && !is_changing() && is_flag_outdated())
    std::erase(edit().outdated_flags, flag_.text);
}

void Membership::overrule() {
  if (latest_.pledge.binding) edit().pledge.binding = false;
  if (latest_.removed) edit().removed = false;
  // It is to be what its flags describe: a lone broker, or the leader of a group.
  const Arrangement& last = latest_.arrangement;
  const bool differs = has_peers_ ? last.alone && !is_flag_outdated() : last.changes != 0 && !last.alone;
  if (differs)
    adopt({last.changes + 1, flag_, !has_peers_, {last.opening.epoch, last.opening.version}}, false);
}

std::optional<MembershipRecord> Membership::take_write() {
  if (in_flight_ || !std::exchange(is_edited_, false)) return std::nullopt;
  return in_flight_ = latest_;
}

void Membership::written() {
  stored_ = *std::exchange(in_flight_, std::nullopt);
  settle();
}

}  // namespace baton::broker
