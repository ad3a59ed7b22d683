// What users type, and what goes on the wire.
#include <msgpack/pack.hpp>
#include <sstream>

#include "common/base/text.h"
#include "common/net/address.h"
#include "common/wire/codec.h"
#include "common/wire/packing.h"
#include "tests/support/catch.h"

namespace baton {

using namespace std::chrono_literals;
using namespace std::string_literals;
using Catch::Contains;

TEST_CASE("durations are read as people type them") {
  CHECK(parse_duration("250ms") == 250ms);
  CHECK(parse_duration(" 5 S\r") == 5s);
  CHECK(parse_duration("2m") == 2min);
  CHECK(parse_duration("1.5") == 1500ms);
  CHECK(parse_duration(".5h") == 30min);
  CHECK(parse_duration("1d") == 24h);
  CHECK(parse_duration("1h30m") == 90min);
  CHECK(parse_duration("1D 2h 3m 4s 5ms") == 26h + 184005ms);
  for (const char* bad : {"", "s", "-1", "1,5", "5 days", "nan", "1e3", "1m30", "30m1h", "1m1m", "1h-1m"}) {
    CHECK_THROWS_WITH(parse_duration(bad), Contains("like 250ms"));
  }
  CHECK_THROWS_WITH(parse_duration("99999999999999999999h"), Contains("too long"));
  CHECK(format_duration(250ms) + format_duration(1500ms) + format_duration(125s) == "250ms1.5s2m5s");
}

TEST_CASE("addresses are read in every documented form") {
  CHECK(Address::parse("Host").text() == "host:7411");
  CHECK(Address::parse(" TCP://10.0.0.1:80\r").text() == "10.0.0.1:80");
  CHECK(Address::parse("[::1]:80").endpoint() == "tcp://[::1]:80");
  CHECK(Address::parse("::1").text() == "[::1]:7411");
  CHECK(Address::parse("IPC:///Run/b").endpoint() == "ipc:///Run/b");
  for (const char* bad :
       {"", ":80", "host:", "host:0", "host:65536", "host:8x", "http://host", "a b", "ipc://"}) {
    CHECK_THROWS_WITH(Address::parse(bad), Contains("is not an address"));
  }
}

TEST_CASE("a zero byte does not hide the rest of an address") {
  CHECK_THROWS_WITH(Address::parse("[::1\0\x1b]:80"s), Contains("neither a name nor an IP address"));
  CHECK_THROWS_WITH(Address::parse("10.0.0.1\0:80"s), Contains("neither a name nor an IP address"));
}

TEST_CASE("users' text cannot steer a terminal or forge a log line") {
  CHECK(escaped("naïve/名前") == "naïve/名前");
  CHECK(escaped("a\n\x1b[2J\0\\"s) == R"(a\x0a\x1b[2J\x00\\)");
  CHECK(escaped("\xc2\x9b\xff\xc0\x8a\xe2") == R"(\xc2\x9b\xff\xc0\x8a\xe2)");
}

TEST_CASE("the wire format stays as documented") {
  const std::string bytes =
      "\x92\x01\x94\x05\x07\xc4\x01"
      "a\x2a";
  CHECK(encode(wire::ClientFrame(wire::Check{7, "a", 42})) == bytes);
  CHECK(std::get<wire::Check>(decode_client_frame(bytes)).token == 42);
  CHECK(encode(wire::ClientFrame(wire::Status{})) == "\x92\x01\x91\x04");
}

TEST_CASE("a broker refuses what it does not understand, and says why") {
  CHECK_THROWS_WITH(decode_client_frame(""), Contains("malformed"));
  CHECK_THROWS_WITH(decode_client_frame("\xdd\xff\xff\xff\xff"), Contains("malformed"));
  CHECK_THROWS_WITH(decode_client_frame(std::string(100, '\x91')), Contains("deeper"));
  CHECK_THROWS_WITH(decode_client_frame("\x92\x02\x91\x04"), Contains("version 2"));
  CHECK_THROWS_WITH(decode_client_frame("\x92\x01\x91\x04\x01"), Contains("follow its end"));
  CHECK_THROWS_WITH(decode_client_frame("\x92\x01\x91\x63"), Contains("kind 99"));
  CHECK_THROWS_WITH(decode_client_frame("\x92\x01\x94\x04\x01\xc2\x01"), Contains("more fields"));
  CHECK_THROWS_WITH(decode_client_frame("\x92\x01\x92\x04\xff"), Contains("unsigned"));
}

TEST_CASE("integers, strings and arrays are read in every width that msgpack has") {
  using namespace std::string_literals;
  const auto stamp = [](const std::string& bytes) {
    return std::get<wire::Open>(decode_client_frame("\x92\x01\x94\x02\x01\xa0" + bytes)).stamp.count();
  };
  for (const std::string& five : {"\x05"s, "\xcc\x05"s, "\xcd\0\x05"s, "\xce\0\0\0\x05"s, "\xd0\x05"s,
                                  "\xcf\0\0\0\0\0\0\0\x05"s, "\xd3\0\0\0\0\0\0\0\x05"s}) {
    CHECK(stamp(five) == 5);
  }
  for (const std::string& minus_five : {"\xfb"s, "\xd0\xfb"s, "\xd1\xff\xfb"s, "\xd2\xff\xff\xff\xfb"s,
                                        "\xd3\xff\xff\xff\xff\xff\xff\xff\xfb"s}) {
    CHECK(stamp(minus_five) == -5);
  }
  CHECK_THROWS_WITH(stamp("\xcf\xff\xff\xff\xff\xff\xff\xff\xfb"), Contains("2^56"));
  CHECK_THROWS_WITH(stamp("\xd3\x80\0\0\0\0\0\0\0"s), Contains("2^56"));
  for (const std::string& array : {"\x93"s, "\xdc\0\x03"s, "\xdd\0\0\0\x03"s}) {
    for (const std::string& text : {"\xa1"s, "\xd9\x01"s, "\xda\0\x01"s, "\xdb\0\0\0\x01"s, "\xc4\x01"s,
                                    "\xc5\0\x01"s, "\xc6\0\0\0\x01"s}) {
      std::string bytes = "\x92\x01";
      bytes.append(array).append("\x05\x07").append(text).append("x");
      CHECK(std::get<wire::Check>(decode_client_frame(bytes)).name == "x");
    }
  }
}

TEST_CASE("values are written exactly as the msgpack library writes them") {
  const auto check = [](const auto& value, const auto& pack) {
    std::ostringstream expected;
    msgpack::packer packer(expected);
    pack(packer);
    packing::Writer writer;
    writer.put(value);
    CHECK(writer.take() == expected.str());
  };
  for (int bit = 0; bit < 63; ++bit) {
    for (const std::int64_t near : {-1, 0, 1}) {
      const std::int64_t number = (std::int64_t{1} << bit) + near;
      check(Duration(number), [&](auto& packer) { packer.pack_int64(number); });
      check(Duration(-number), [&](auto& packer) { packer.pack_int64(-number); });
      if (bit > 16) continue;
      const auto size = static_cast<std::uint32_t>(number);
      const std::string text(size, 'x');
      check(text, [&](auto& packer) { packer.pack_bin(size).pack_bin_body(text.data(), size); });
      check(std::vector<unsigned>(size, 'x'),
            [&](auto& packer) { packer.pack_array(size).pack_bin_body(text.data(), size); });
    }
  }
}

TEST_CASE("a client skips the kinds and fields of a later release") {
  CHECK(decode_broker_frame("\x92\x01\x91\x63").index() == 0);
  CHECK(std::get<wire::Answer>(decode_broker_frame("\x92\x01\x95\x05\x07\x90\xc3\x01")).yes);
}

}  // namespace baton
