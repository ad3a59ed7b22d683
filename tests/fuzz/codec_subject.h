// Fuzzes a codec for structs that list their fields. New kinds and fields get seeds with no change here.
#pragma once

#include <optional>

#include "common/wire/codec.h"
#include "tests/fuzz/driver.h"

namespace baton::fuzz {

template <class T>
void fill(T& value);

// One of each kind, with every field set.
template <class... Kind>
void add_samples(std::vector<std::variant<Kind...>>& samples) {
  const auto add = [&samples](auto sample) {
    fill(sample);
    if constexpr (!std::is_same_v<decltype(sample), std::monostate>) samples.emplace_back(sample);
  };
  (add(Kind{}), ...);
}

template <class T>
void fill(T& value) {
  if constexpr (requires { value.fields(); }) {
    std::apply([](auto&... field) { (fill(field), ...); }, value.fields());
  } else if constexpr (requires { add_samples(value); }) {
    add_samples(value);
  } else if constexpr (requires { value.index(); }) {
    std::visit([](auto& first) { fill(first); }, value);
  } else if constexpr (requires { value.emplace_back(); }) {
    fill(value.emplace_back());
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = "text";
  } else if constexpr (std::is_same_v<T, Secret>) {
    value.bytes.fill(7);
  } else if constexpr (requires { value.time_since_epoch(); }) {
    value = T(Duration(1));
  } else if constexpr (!std::is_same_v<T, std::monostate>) {
    value = static_cast<T>(1);
  }
}

template <class Variant>
std::vector<Variant> samples_of() {
  std::vector<Variant> samples;
  add_samples(samples);
  return samples;
}

// Spells out every field, without the codec's help. False if it has a kind that the decoder skipped.
template <class T>
bool spell(const T& value, std::string& text) {
  if constexpr (requires { value.fields(); }) {
    return std::apply([&](const auto&... field) { return (spell(field, text) && ...); }, value.fields());
  } else if constexpr (requires { value.index(); }) {
    return spell(value.index(), text) && std::visit([&](const auto& one) { return spell(one, text); }, value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    spell(value.size(), text);
    text += value;
  } else if constexpr (requires { value.size(); }) {
    spell(value.size(), text);
    for (const auto& item : value) {
      if (!spell(item, text)) return false;
    }
  } else {
    text.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  return !std::is_same_v<T, std::monostate>;
}

// Bytes are refused with a reason that is safe to log, or give a value that survives a round trip.
template <class T, std::string (*encode)(const T&), T (*decode)(std::string_view)>
bool survives_round_trip(std::string_view bytes) {
  std::optional<T> value;
  try {
    value = decode(bytes);
  } catch (const DecodeError& error) {
    BATON_INVARIANT(is_one_plain_line(error.what()));
    return false;
  }
  std::string before;
  std::string after;
  if (spell(*value, before)) BATON_INVARIANT(spell(decode(encode(*value)), after) && after == before);
  return true;
}

template <class T, std::string (*encode)(const T&), T (*decode)(std::string_view)>
Subject codec_subject(const char* name, const std::vector<T>& samples) {
  Subject subject{name, survives_round_trip<T, encode, decode>};
  for (const T& sample : samples) subject.seeds.push_back(encode(sample));
  return subject;
}

}  // namespace baton::fuzz
