// Today's codec against the frames that release 0.1 wrote.
#include <fstream>
#include <map>
#include <regex>

#include "broker/arbiter/witness_messages.h"
#include "broker/replica/peer_messages.h"
#include "common/wire/codec.h"
#include "tests/compatibility/frame_text.h"
#include "tests/support/catch.h"

namespace baton::frozen_frames {

struct FrozenFrame {
  std::string channel;
  std::string hex;
  std::string values;  // As release 0.1 decoded them.

  bool operator==(const FrozenFrame&) const = default;
};

// Names are not on the wire, so a message or field may be renamed. List it here as {name in 0.1, today's}.
const std::map<std::string, std::string> renamed = {};

std::string with_names_of_today(std::string values) {
  for (const auto& [before, after] : renamed) {
    values = std::regex_replace(values, std::regex("\\b" + before + "(?=[={])"), after);
  }
  return values;
}

std::vector<FrozenFrame> load(const std::string& name) {
  std::ifstream file(BATON_FIXTURES "/" + name);
  std::vector<FrozenFrame> frames;
  for (FrozenFrame frame;
       file >> frame.channel >> frame.hex && std::getline(file >> std::ws, frame.values);) {
    frames.push_back({frame.channel, frame.hex, with_names_of_today(frame.values)});
  }
  REQUIRE(frames.size() > 30);
  return frames;
}

FrozenFrame decoded_and_encoded(const FrozenFrame& frozen) {
  const std::string bytes = frame_text::from_hex(frozen.hex);
  const auto result = [&](const auto& decoded, const auto& encoder) {
    return FrozenFrame{frozen.channel, frame_text::to_hex(encoder(decoded)), frame_text::describe(decoded)};
  };
  const auto encode_wire = [](const auto& frame) { return encode(frame); };
  if (frozen.channel == "client") return result(decode_client_frame(bytes), encode_wire);
  if (frozen.channel == "broker") return result(decode_broker_frame(bytes), encode_wire);
  if (frozen.channel == "peer") return result(broker::peer::decode(bytes), broker::peer::encode);
  return result(broker::witness::decode(bytes), broker::witness::encode);
}

TEST_CASE("Each frame of release 0.1 means the same today, and is written as the same bytes") {
  for (const FrozenFrame& frozen : load(GENERATE("frames-sampled.txt", "frames-captured.txt"))) {
    CAPTURE(frozen.channel, frozen.hex);
    const FrozenFrame today = decoded_and_encoded(frozen);
    CHECK(today.values == frozen.values);
    CHECK(today.hex == frozen.hex);
  }
}

TEST_CASE("The check of 0.1's frames notices a change in any one byte") {
  for (const FrozenFrame& frozen : load("frames-captured.txt")) {
    for (std::size_t at = 0; at < frozen.hex.size() / 2; ++at) {
      std::string bytes = frame_text::from_hex(frozen.hex);
      bytes[at] ^= 1;
      const FrozenFrame changed{frozen.channel, frame_text::to_hex(bytes), frozen.values};
      bool noticed = true;
      try {
        noticed = decoded_and_encoded(changed) != changed;
      } catch (const DecodeError&) {
      }
      CAPTURE(frozen.channel, frozen.hex, at);
      CHECK(noticed);
    }
  }
}

TEST_CASE("The codes in frames have the numbers of release 0.1") {
  const auto counts_from_zero = [](auto... codes) {
    int number = 0;
    return ((static_cast<int>(codes) == number++) && ...);
  };
  using wire::Code;
  CHECK(counts_from_zero(Code::ok, Code::busy, Code::not_held, Code::invalid, Code::limit, Code::storage,
                         Code::malformed, Code::version, Code::not_primary, Code::wrong_epoch,
                         Code::unknown_session, Code::evicted, Code::not_ready, Code::deadlock,
                         Code::not_permitted));
  using broker::peer::Arbitration;
  CHECK(counts_from_zero(Arbitration::none, Arbitration::witness, Arbitration::etcd));
}

}  // namespace baton::frozen_frames
