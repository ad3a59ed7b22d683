#include "client/runtime/curve.h"

#include <sodium.h>

#include <algorithm>

#include "client/core/zmtp.h"

namespace baton::detail {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t number_bytes = 8;
constexpr std::size_t random_nonce_bytes = 16;
constexpr std::size_t cookie_bytes = 96;
constexpr std::string_view message_name = "\7MESSAGE";
constexpr std::size_t kept_capacity = 1 << 16;

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

std::string_view text_of_key(const PublicKey& key) {
  return {reinterpret_cast<const char*>(key.data()), key.size()};
}

std::array<unsigned char, crypto_box_NONCEBYTES> nonce_of(std::string_view prefix, std::string_view rest) {
  std::array<unsigned char, crypto_box_NONCEBYTES> nonce{};
  std::ranges::copy(rest, std::ranges::copy(prefix, nonce.begin()).out);
  return nonce;
}

// Makes `text` longer by `count`, and returns where the new part starts.
unsigned char* extend(std::string& text, std::size_t count) {
  text.resize(text.size() + count);
  return reinterpret_cast<unsigned char*>(text.data() + text.size() - count);
}

// One large message must not cost its memory for the life of the connection.
void reuse(std::string& buffer) {
  buffer.capacity() > kept_capacity ? std::string().swap(buffer) : buffer.clear();
}

bool take_name(std::string_view& command, std::string_view name) {
  if (!command.starts_with(name)) return false;
  command.remove_prefix(name.size());
  return true;
}

}  // namespace

Curve::Curve(const KeyPair& own, const PublicKey& broker) : own_(own), broker_(broker) {}

Curve::~Curve() {
  sodium_memzero(transient_.secret_key.data(), transient_.secret_key.size());
  sodium_memzero(shared_.data(), shared_.size());
}

std::optional<std::string> Curve::hello() {
  crypto_box_keypair(transient_.public_key.data(), transient_.secret_key.data());
  if (crypto_box_beforenm(shared_.data(), broker_.data(), transient_.secret_key.data()) != 0)
    return std::nullopt;
  std::string command("\5HELLO\1\0"sv);
  command.append(72, '\0').append(text_of_key(transient_.public_key));
  append_numbered_box(command, "CurveZMQHELLO---", std::string(64, '\0'));
  return command;
}

std::optional<std::string> Curve::initiate(std::string_view welcome) {
  std::array<unsigned char, crypto_box_PUBLICKEYBYTES + cookie_bytes> contents{};
  if (!take_name(welcome, "\7WELCOME") ||
      welcome.size() != random_nonce_bytes + crypto_box_MACBYTES + contents.size())
    return std::nullopt;
  const std::string_view box = welcome.substr(random_nonce_bytes);
  const auto nonce = nonce_of("WELCOME-", welcome.substr(0, random_nonce_bytes));
  const unsigned char* their_transient = contents.data();
  if (crypto_box_open_easy_afternm(contents.data(), bytes_of(box), box.size(), nonce.data(),
                                   shared_.data()) != 0 ||
      crypto_box_beforenm(shared_.data(), their_transient, transient_.secret_key.data()) != 0)
    return std::nullopt;

  // The vouch proves that the owner of our lasting key chose this transient key, for this broker.
  const std::string vouch = std::string(text_of_key(transient_.public_key)).append(text_of_key(broker_));
  std::string text(text_of_key(own_.public_key));
  randombytes_buf(extend(text, random_nonce_bytes), random_nonce_bytes);
  const auto vouch_nonce =
      nonce_of("VOUCH---", std::string_view(text).substr(text.size() - random_nonce_bytes));
  if (crypto_box_easy(extend(text, crypto_box_MACBYTES + vouch.size()), bytes_of(vouch), vouch.size(),
                      vouch_nonce.data(), their_transient, own_.secret_key.data()) != 0)
    return std::nullopt;

  std::string command("\10INITIATE");
  command.append(contents.end() - cookie_bytes, contents.end());
  append_numbered_box(command, "CurveZMQINITIATE", text.append(client::zmtp::properties));
  has_initiated_ = true;
  return command;
}

bool Curve::take_ready(std::string_view ready) {
  return take_name(ready, "\5READY") && open_numbered_box(ready, "CurveZMQREADY---");
}

std::string_view Curve::seal(std::string_view message) {
  reuse(plain_);
  reuse(sealed_);
  plain_.append(1, '\0').append(message);  // The first byte has flags, for commands and for further parts.
  append_numbered_box(sealed_.append(message_name), "CurveZMQMESSAGEC", plain_);
  return sealed_;
}

std::optional<std::string_view> Curve::open(std::string_view frame) {
  if (!take_name(frame, message_name) || !open_numbered_box(frame, "CurveZMQMESSAGES") ||
      !opened_.starts_with('\0'))
    return std::nullopt;
  return std::string_view(opened_).substr(1);
}

void Curve::append_numbered_box(std::string& command, std::string_view prefix, std::string_view text) {
  ++sent_;
  for (int shift = 56; shift >= 0; shift -= 8) command += static_cast<char>(sent_ >> shift);
  const auto nonce = nonce_of(prefix, std::string_view(command).substr(command.size() - number_bytes));
  crypto_box_easy_afternm(extend(command, crypto_box_MACBYTES + text.size()), bytes_of(text), text.size(),
                          nonce.data(), shared_.data());
}

// The numbers must rise, so a box that is played again is refused.
bool Curve::open_numbered_box(std::string_view numbered_box, std::string_view prefix) {
  if (numbered_box.size() < number_bytes + crypto_box_MACBYTES) return false;
  const std::string_view digits = numbered_box.substr(0, number_bytes);
  const std::string_view box = numbered_box.substr(number_bytes);
  std::uint64_t number = 0;
  for (const char byte : digits) number = number << 8 | static_cast<unsigned char>(byte);
  if (received_ && number <= *received_) return false;
  received_ = number;
  reuse(opened_);
  return crypto_box_open_easy_afternm(extend(opened_, box.size() - crypto_box_MACBYTES), bytes_of(box),
                                      box.size(), nonce_of(prefix, digits).data(), shared_.data()) == 0;
}

}  // namespace baton::detail
