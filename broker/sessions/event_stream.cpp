#include "broker/sessions/event_stream.h"

#include "common/base/invariant.h"

namespace baton::broker {
namespace {

std::size_t memory_of(const wire::Slots& slots) {
  std::size_t bytes = 0;
  for (const std::string& slot : slots) bytes += sizeof(std::string) + slot.size();
  return bytes;
}

std::size_t memory_of(const wire::Event& event) {
  std::size_t bytes = sizeof event;
  if (const auto* granted = std::get_if<wire::Granted>(&event)) {
    if (!granted->details) return bytes;
    const auto& [slots, adopted] = *granted->details;
    return bytes + sizeof adopted + adopted.name.size() + adopted.value.size() + memory_of(slots);
  }
  if (const auto* denied = std::get_if<wire::Denied>(&event)) return bytes + denied->text.size();
  if (const auto* queued = std::get_if<wire::Queued>(&event)) return bytes + queued->pause.size();
  if (const auto* done = std::get_if<wire::Done>(&event)) {
    for (const wire::Fate& fate : done->fates->first) bytes += sizeof fate + fate.label.size();
    return bytes + done->text.size();
  }
  if (const auto* watched = std::get_if<wire::Holders>(&event)) {
    for (const wire::ClaimRow& row : watched->holders)
      bytes += sizeof row + row.label.size() + row.value.size() + memory_of(row.job->slots);
  }
  return bytes;
}

bool is_revocation(const wire::Event& event) {
  const auto* lost = std::get_if<wire::Lost>(&event);
  return lost != nullptr && lost->revoked;
}

}  // namespace

void EventStream::reserve(const wire::Event& event) {
  bytes_ += memory_of(event);
  if (is_revocation(event)) ++revocations_;
}

void EventStream::acknowledge(std::uint64_t number, GroupTime now) {
  for (const wire::Event& event : outbox_.up_to(number)) {
    const std::size_t freed = memory_of(event);
    BATON_INVARIANT(freed <= bytes_);
    bytes_ -= freed;
    if (is_revocation(event)) --revocations_;
  }
  outbox_.acknowledge(number, now);
  if (bytes_ == 0) backlog_noted_ = false;
}

}  // namespace baton::broker
