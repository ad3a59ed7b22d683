#include "client/core/zmtp.h"

#include <algorithm>
#include <vector>

#include "tests/support/catch.h"

namespace baton::client::zmtp {
namespace {

// Ends with "broken" if the stream is.
std::vector<std::string> read_in_pieces(std::string_view stream, std::size_t piece) {
  Reader reader;
  std::vector<std::string> messages;
  while (!stream.empty()) {
    const std::span<char> room = reader.room();
    const std::size_t count = stream.copy(room.data(), std::min(room.size(), piece));
    stream.remove_prefix(count);
    reader.filled(count);
    std::string_view message;
    for (Reader::Result result{}; (result = reader.next(message)) != Reader::Result::incomplete;) {
      messages.emplace_back(result == Reader::Result::message ? message : "broken");
      if (result == Reader::Result::broken) return messages;
    }
  }
  return messages;
}

}  // namespace

TEST_CASE("messages of any size come out of the stream whole, however it is cut") {
  std::vector<std::string> messages;
  std::string stream = opening();
  for (const std::size_t size : {0, 1, 255, 256, 4096, 1'500'000, 3}) {
    append_message(stream, messages.emplace_back(size, static_cast<char>('a' + messages.size())));
  }
  CHECK((read_in_pieces(stream, GENERATE(7, 4096, 10'000'000)) == messages));
}

TEST_CASE("a stream that is not a broker's is broken, and not waited for") {
  const std::string stream = GENERATE("HTTP/1.1 400 Bad Request" + std::string(64, ' '),
                                      opening() + std::string("\2\x7f\0\0\0\0\0\0\0", 9), opening() + "\1\1x",
                                      opening() + "\4\4PING");
  CHECK(read_in_pieces(stream, 5) == std::vector<std::string>{"broken"});
}

}  // namespace baton::client::zmtp
