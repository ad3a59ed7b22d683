// What a broker reads from its peers, its arbiter and its store.
#include "broker/arbiter/witness_messages.h"
#include "broker/replica/peer_messages.h"
#include "tests/fuzz/codec_subject.h"

// Their parsers are local to these files.
#include "broker/arbiter/etcd_client.cpp"
#include "broker/history/history_store.cpp"
#include "broker/store/ledger_store.cpp"

namespace baton::fuzz {
namespace {

using namespace broker;

std::string encode_record(const StoredRecord& record) { return packing::pack(record_version, record); }

StoredRecord decode_record(std::string_view bytes) {
  return packing::unpack<StoredRecord, packing::Unknown::refuse>(record_version, bytes);
}

using LocalRow = std::variant<LocalRecord, MembershipRecord, Whereabouts>;

std::string encode_local(const LocalRow& row) { return packing::pack(record_version, row); }

LocalRow decode_local(std::string_view bytes) {
  return packing::unpack<LocalRow, packing::Unknown::skip>(record_version, bytes);
}

std::vector<peer::Frame> peer_frames() {
  std::vector<peer::Frame> frames;
  for (const peer::Message& message : samples_of<peer::Message>()) frames.push_back({1, message});
  return frames;
}

std::string etcd_reply_with(const std::string& base64) {
  return R"({"header":{},"kvs":[{"value":")" + base64 + R"("}]})";
}

bool accepts_etcd_reply(std::string_view body) {
  Roster roster;
  try {
    roster = roster_in(json::parse(std::string(body)));
  } catch (const std::exception&) {  // As the client does, which then tries the next endpoint.
    return false;
  }
  BATON_INVARIANT(roster_in(json::parse(etcd_reply_with(value_of(roster)))) == roster);
  return true;
}

// Mutations seldom get through base64, so this one starts inside it.
bool accepts_etcd_value(std::string_view value) {
  return accepts_etcd_reply(etcd_reply_with(to_base64(std::string(value))));
}

}  // namespace

std::vector<Subject> subjects() {
  const std::string roster = value_of({{1, 2}, 3, 4, {5, 6}});
  std::vector<wire::HistoryEntry> block;
  fill(block);
  return {
      codec_subject<peer::Frame, peer::encode, peer::decode>("peer frame", peer_frames()),
      codec_subject<witness::Message, witness::encode, witness::decode>("witness message",
                                                                        samples_of<witness::Message>()),
      codec_subject<StoredRecord, encode_record, decode_record>("stored record", samples_of<StoredRecord>()),
      {"etcd reply", accepts_etcd_reply, {etcd_reply_with(roster), R"({"header":{}})"}},
      {"etcd value", accepts_etcd_value, {from_base64(roster)}},
      codec_subject<LocalRow, encode_local, decode_local>("local record", samples_of<LocalRow>()),
      codec_subject<decltype(block), encode_block, decode_block>("block of the history", {block})};
}

}  // namespace baton::fuzz
