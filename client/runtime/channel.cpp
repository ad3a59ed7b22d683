#include "client/runtime/channel.h"

namespace baton::detail {

namespace zmtp = client::zmtp;

Channel::Channel() = default;

Channel::Channel(const KeyPair& own, const PublicKey& broker)
    : mechanism_(zmtp::Mechanism::curve), curve_(std::in_place, own, broker) {}

Channel::Verdict Channel::take(std::size_t count, const Receiver& receiver) {
  using Result = zmtp::Reader::Result;
  reader_.filled(count);
  for (Verdict verdict = Verdict::fine;;) {
    const bool was_greeted = is_greeted();
    std::string_view frame;
    const Result result = reader_.next(frame);
    if (!was_greeted && is_greeted()) verdict = answer_greeting();
    if (result == Result::broken) return Verdict::broken;
    if (result == Result::other_mechanism) return Verdict::other_mechanism;
    if (verdict == Verdict::fine && result == Result::command) verdict = answer_command(frame);
    if (verdict != Verdict::fine || result == Result::incomplete) return verdict;
    if (result != Result::message) continue;
    const std::optional<std::string_view> message = curve_ ? curve_->open(frame) : frame;
    if (!message) return Verdict::broken;
    receiver(*message);
  }
}

void Channel::send(std::string_view message) {
  zmtp::append_message(unsent_, curve_ ? curve_->seal(message) : message);
}

Channel::Verdict Channel::answer_greeting() {
  unsent_ += zmtp::opening(mechanism_).substr(zmtp::opener_bytes);
  return curve_ ? send_command(curve_->hello()) : Verdict::fine;
}

Channel::Verdict Channel::answer_command(std::string_view command) {
  if (!curve_->has_initiated()) return send_command(curve_->initiate(command));
  if (command.starts_with("\5ERROR")) return Verdict::refused;
  return curve_->take_ready(command) ? Verdict::fine : Verdict::broken;
}

Channel::Verdict Channel::send_command(const std::optional<std::string>& command) {
  if (!command) return Verdict::broken;
  zmtp::append_command(unsent_, *command);
  return Verdict::fine;
}

}  // namespace baton::detail
