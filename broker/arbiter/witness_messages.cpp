#include "broker/arbiter/witness_messages.h"

#include "common/wire/packing.h"

namespace baton::broker::witness {

std::string encode(const Message& message) { return packing::pack(version, message); }

Message decode(std::string_view bytes) {
  return packing::unpack<Message, packing::Unknown::refuse>(version, bytes);
}

}  // namespace baton::broker::witness
