#include "broker/http/text_filter.h"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "common/base/text.h"

namespace baton::broker::http {
namespace {

void lower_ascii(std::string& text) {
  for (char& letter : text) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter | 32) : letter;
}

}  // namespace

std::string unescaped(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool is_hex = text.size() >= 4 && text.starts_with("\\x") &&
                        std::from_chars(text.data() + 2, text.data() + 4, byte, 16).ptr == text.data() + 4;
    bytes += is_hex ? static_cast<char>(byte) : text.front();
    text.remove_prefix(is_hex ? 4 : text.starts_with("\\\\") ? 2 : 1);
  }
  return bytes;
}

TextFilter::TextFilter(std::string_view typed) {
  if (typed.empty()) return;
  const std::string_view inner = trim(typed).empty() ? typed : trim(typed);
  readings_.push_back({std::string(typed), std::string(inner)});
  if (unescaped(typed) != typed) readings_.push_back({unescaped(typed), unescaped(inner)});
  for (Reading& reading : readings_) lower_ascii(reading.loose);
}

Match TextFilter::match(std::string_view text) {
  Match best = Match::none;
  if (empty()) return best;
  lowered_ = text;
  lower_ascii(lowered_);
  for (const auto& [exact, loose] : readings_) {
    if (text == exact) return Match::exact;
    if (memmem(lowered_.data(), lowered_.size(), loose.data(), loose.size()) != nullptr)
      best = std::min(best, text.size() == loose.size() ? Match::alike : Match::part);
  }
  return best;
}

}  // namespace baton::broker::http
