#include "broker/replica/peer_messages.h"

#include "common/wire/packing.h"

namespace baton::broker::peer {

std::string encode(const Frame& frame) { return packing::pack(version, frame); }

Frame decode(std::string_view bytes) {
  return packing::unpack<Frame, packing::Unknown::refuse>(version, bytes);
}

}  // namespace baton::broker::peer
