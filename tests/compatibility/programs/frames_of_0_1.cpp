// Usage: compatibility_frames_of_0_1 samples | decode
//
//   samples  prints "CHANNEL HEX" for a frame of every kind, with a different value in each field
//   decode   reads such lines, and prints the values in each
//
// It is compiled only against the source of release 0.1, to freeze what that release's codec does.
#include <iostream>

#include "broker/arbiter/witness_messages.h"
#include "broker/replica/peer_messages.h"
#include "common/packing.h"
#include "tests/compatibility/frame_text.h"

namespace frames {

using namespace baton;
using namespace frame_text;
namespace peer = broker::peer;
namespace witness = broker::witness;

// Makes one value for each member of a variant, and lists that have them all.
class Sampler {
 public:
  // Flags cannot all differ at once, so each sample sets those whose position has one bit set.
  explicit Sampler(unsigned flag_bit) : flag_bit_(flag_bit) {}

  template <class T>
  std::vector<T> each() {
    std::vector<T> values;
    if constexpr (Variant<T>) {
      add_members(values);
    } else {
      fill(values.emplace_back());
    }
    return values;
  }

 private:
  template <class... Members>
  void add_members(std::vector<std::variant<Members...>>& values) {
    const auto add = [&]<class Member>(Member member) {
      if constexpr (packing::Struct<Member>) {
        fill(member);
        values.emplace_back(std::move(member));
      }
    };
    (add(Members{}), ...);
  }

  template <class T>
  void fill(T& value) {
    if constexpr (packing::Struct<T>) {
      const unsigned outer_flags = std::exchange(flags_, 0);
      std::apply([this](auto&... field) { (this->fill(field), ...); }, value.fields());
      flags_ = outer_flags;
    } else if constexpr (List<T>) {
      value = each<typename T::value_type>();
    } else if constexpr (std::is_same_v<T, bool>) {
      value = (++flags_ & flag_bit_) != 0;
    } else if constexpr (std::is_enum_v<T>) {
      value = T{2};
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = fmt::format("text{}", ++count_);
    } else if constexpr (std::is_same_v<T, Secret>) {
      value.bytes.fill(++count_);
    } else if constexpr (std::is_same_v<T, Time>) {
      value = Time(Duration(++count_));
    } else {
      value = T(++count_);
    }
  }

  unsigned flag_bit_;
  unsigned flags_ = 0;
  unsigned count_ = 0;
};

void print_samples() {
  const auto print = [](const char* channel, const std::string& bytes) {
    std::cout << channel << ' ' << to_hex(bytes) << '\n';
  };
  for (const unsigned flag_bit : {1, 2, 4}) {
    for (auto& frame : Sampler(flag_bit).each<wire::ClientFrame>()) print("client", encode(frame));
    for (auto& frame : Sampler(flag_bit).each<wire::BrokerFrame>()) print("broker", encode(frame));
    for (auto& message : Sampler(flag_bit).each<peer::Message>()) print("peer", peer::encode({999, message}));
    for (auto& message : Sampler(flag_bit).each<witness::Message>())
      print("witness", witness::encode(message));
  }
}

std::string values_in(const std::string& channel, const std::string& bytes) {
  if (channel == "client") return describe(decode_client_frame(bytes));
  if (channel == "broker") return describe(decode_broker_frame(bytes));
  return channel == "peer" ? describe(peer::decode(bytes)) : describe(witness::decode(bytes));
}

}  // namespace frames

int main(int argc, char** argv) {
  const std::string_view action = argc == 2 ? argv[1] : "";
  if (action == "samples") {
    frames::print_samples();
  } else if (action == "decode") {
    for (std::string channel, hex; std::cin >> channel >> hex;) {
      std::cout << frames::values_in(channel, frame_text::from_hex(hex)) << '\n';
    }
  } else {
    std::cerr << "usage: compatibility_frames_of_0_1 samples | decode\n";
    return 64;
  }
  return 0;
}
