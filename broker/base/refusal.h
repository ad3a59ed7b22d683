#pragma once

#include <optional>
#include <string>

#include "common/wire/messages.h"
#include "common/wire/validate.h"

namespace baton::broker {

// Why a client does not get what it asked for. The text names the cause and the cure.
struct Refusal {
  wire::Code code;
  std::string text;
};

inline std::optional<Refusal> refusal_for(wire::Code code, Problem problem) {
  if (!problem) return std::nullopt;
  return Refusal{code, std::move(*problem)};
}

inline wire::Denied denial(wire::Id id, Refusal refusal) {
  return {id, refusal.code, std::move(refusal.text)};
}
inline wire::Done failure(wire::Id call, Refusal refusal) {
  return {call, refusal.code, std::move(refusal.text)};
}

}  // namespace baton::broker
