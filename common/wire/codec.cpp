#include "common/wire/codec.h"

#include "common/wire/packing.h"

namespace baton {

using packing::Unknown;

std::string encode(const wire::ClientFrame& frame) { return packing::pack(wire::version, frame); }
std::string encode(const wire::BrokerFrame& frame) { return packing::pack(wire::version, frame); }

wire::ClientFrame decode_client_frame(std::string_view bytes) {
  return packing::unpack<wire::ClientFrame, Unknown::refuse>(wire::version, bytes,
                                                             limits::list_items_per_frame);
}

wire::BrokerFrame decode_broker_frame(std::string_view bytes) {
  return packing::unpack<wire::BrokerFrame, Unknown::skip>(wire::version, bytes);
}

}  // namespace baton
