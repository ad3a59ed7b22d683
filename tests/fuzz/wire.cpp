// The frames between clients and brokers.
#include "client/core/zmtp.h"
#include "tests/fuzz/codec_subject.h"

namespace baton::fuzz {
namespace {

// The first byte says how many come at once.
bool accepts_stream(std::string_view input) {
  using client::zmtp::Reader;
  if (input.empty()) return false;
  const std::size_t piece = static_cast<unsigned char>(input.front()) + 1;
  Reader reader;
  std::size_t unread = 0;
  for (input.remove_prefix(1); !input.empty();) {
    const std::span<char> room = reader.room();
    const std::size_t count = input.copy(room.data(), std::min(room.size(), piece));
    BATON_INVARIANT(count != 0);
    input.remove_prefix(count);
    reader.filled(count);
    unread += count;
    std::string_view message;
    for (Reader::Result result{}; (result = reader.next(message)) != Reader::Result::incomplete;) {
      if (result != Reader::Result::message) return false;
      BATON_INVARIANT(reader.is_open() && std::string(message).size() + 2 <= unread);
      unread -= message.size() + 2;
    }
  }
  return reader.is_open();
}

std::string sample_stream() {
  std::string stream = "\7" + client::zmtp::opening();
  for (const std::size_t size : {0, 5, 300}) client::zmtp::append_message(stream, std::string(size, 'm'));
  return stream;
}

}  // namespace

std::vector<Subject> subjects() {
  using wire::BrokerFrame;
  using wire::ClientFrame;
  return {codec_subject<ClientFrame, encode, decode_client_frame>("client frame", samples_of<ClientFrame>()),
          codec_subject<BrokerFrame, encode, decode_broker_frame>("broker frame", samples_of<BrokerFrame>()),
          {"stream", accepts_stream, {sample_stream()}}};
}

}  // namespace baton::fuzz
