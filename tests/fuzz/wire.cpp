// The frames between clients and brokers.
#include "tests/fuzz/codec_subject.h"

namespace baton::fuzz {

std::vector<Subject> subjects() {
  using wire::BrokerFrame;
  using wire::ClientFrame;
  return {codec_subject<ClientFrame, encode, decode_client_frame>("client frame", samples_of<ClientFrame>()),
          codec_subject<BrokerFrame, encode, decode_broker_frame>("broker frame", samples_of<BrokerFrame>())};
}

}  // namespace baton::fuzz
