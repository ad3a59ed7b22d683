#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "common/wire/messages.h"

namespace baton {

class DecodeError : public std::runtime_error {
 public:
  DecodeError(wire::Code code, const std::string& message) : std::runtime_error(message), code_(code) {}

  // Code::malformed or Code::version.
  [[nodiscard]] wire::Code code() const { return code_; }

 private:
  wire::Code code_;
};

std::string encode(const wire::ClientFrame& frame);
std::string encode(const wire::BrokerFrame& frame);

// Refuses kinds and fields that it does not know: ignoring a client's terms could break its promise.
wire::ClientFrame decode_client_frame(std::string_view bytes);

// Skips kinds and fields that it does not know, so that brokers can be upgraded first.
wire::BrokerFrame decode_broker_frame(std::string_view bytes);

}  // namespace baton
