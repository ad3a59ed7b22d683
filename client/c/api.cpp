// The functions of <baton/c.h>. No exception leaves them.
#include <baton/testing.h>
#include <poll.h>

#include <cstring>

#include "client/c/session.h"
#include "client/src/names.h"
#include "common/system/clock.h"

// NOLINTBEGIN(readability-identifier-naming): C has no namespaces.
struct baton_client : baton::c::Session {
  using Session::Session;
};
struct baton_test_broker : baton::TestBroker {
  using TestBroker::TestBroker;
};
// NOLINTEND(readability-identifier-naming)

namespace baton::c {
namespace {

static_assert(BATON_REVOKED == static_cast<int>(ErrorCode::revoked));

detail::NamedOptions options_in(const baton_field* fields, std::size_t count) {
  detail::NamedOptions given;
  for (std::size_t index = 0; index < count; ++index) {
    const baton_field& field = fields[index];
    given.add(field.name != nullptr ? field.name : "",
              {field.value, field.value != nullptr ? field.size : 0});
  }
  return given;
}

// Memory or descriptors can run out anywhere.
template <class Value>
Value or_else(Value fallback, const auto& work) noexcept {
  try {
    return work();
  } catch (...) {
    return fallback;
  }
}

template <class Object>
Object* create(baton_result** failure, const auto& make) noexcept {
  if (failure != nullptr) *failure = nullptr;
  return or_else<Object*>(nullptr, [&]() -> Object* {
    auto result = std::make_unique<baton_result>();
    try {
      return make();
    } catch (const Error& error) {
      result->fail(error);
    } catch (const std::system_error& error) {
      result->fail({ErrorCode::limit_exceeded, error.what()});
    }
    result->seal();
    if (failure != nullptr) *failure = result.release();
    return nullptr;
  });
}

std::int64_t microseconds_of(baton_client* client, std::uint64_t hold,
                             std::chrono::microseconds (Lock::*read)() const) {
  return or_else<std::int64_t>(0, [&] {
    const std::shared_ptr<Lock> lock = client->find_lock(hold);
    return lock ? ((*lock).*read)().count() : 0;
  });
}

}  // namespace
}  // namespace baton::c

const char* baton_version() { return BATON_VERSION; }
const char* baton_code_name(int code) { return baton::name_of(static_cast<baton::ErrorCode>(code)); }

baton_client* baton_open(const baton_field* options, size_t count, baton_result** failure) {
  return baton::c::create<baton_client>(failure, [&] {
    baton::detail::NamedOptions given = baton::c::options_in(options, count);
    baton::ClientOptions chosen = baton::detail::client_options_in(given);
    given.require_all_taken();
    return new baton_client(std::move(chosen));
  });
}

void baton_close(baton_client* client) {
  baton::c::or_else(false, [&] { return client->close(), true; });
}

void baton_free(baton_client* client) { delete client; }

int baton_submit(baton_client* client, uint64_t tag, int call, const baton_field* fields, size_t count) {
  if (tag == 0) return BATON_INVALID_ARGUMENT;
  return baton::c::or_else<int>(BATON_LIMIT_EXCEEDED, [&] {
    baton::detail::NamedOptions given = baton::c::options_in(fields, count);
    client->submit(tag, call, given);
    return BATON_OK;
  });
}

void baton_cancel(baton_client* client, uint64_t tag) {
  baton::c::or_else(false, [&] { return client->cancel(tag), true; });
}

int baton_fd(const baton_client* client) { return client->fd(); }

baton_result* baton_next(baton_client* client) {
  return baton::c::or_else<baton_result*>(nullptr, [&] {
    std::unique_ptr<baton_result> result = client->next();
    if (result) result->seal();
    return result.release();
  });
}

baton_result* baton_wait(baton_client* client, int timeout_ms) {
  using baton::BootClock;
  const baton::Time end =
      timeout_ms < 0 ? baton::never : BootClock::now() + std::chrono::milliseconds(timeout_ms);
  for (;;) {
    if (baton_result* result = baton_next(client)) return result;
    const baton::Time now = BootClock::now();
    if (now >= end) return nullptr;
    pollfd ready{client->fd(), POLLIN};
    poll(&ready, 1, baton::poll_timeout(end, now));
  }
}

int64_t baton_remaining(baton_client* client, uint64_t hold) {
  return baton::c::microseconds_of(client, hold, &baton::Lock::remaining);
}
int64_t baton_grace(baton_client* client, uint64_t hold) {
  return baton::c::microseconds_of(client, hold, &baton::Lock::grace);
}

void baton_drop(baton_client* client, uint64_t hold_or_watch) {
  baton::c::or_else(false, [&] { return client->drop(hold_or_watch), true; });
}

uint64_t baton_result_tag(const baton_result* result) { return result->tag; }
int baton_result_code(const baton_result* result) { return result->code; }

const baton_field* baton_result_fields(const baton_result* result, size_t* count) {
  *count = result->fields.size();
  return result->fields.data();
}

const char* baton_result_text(const baton_result* result, const char* name) {
  for (const baton_field& field : result->fields) {
    if (std::strcmp(field.name, name) == 0) return field.value;
  }
  return nullptr;
}

uint64_t baton_result_number(const baton_result* result, const char* name) {
  const char* text = baton_result_text(result, name);
  return text != nullptr ? std::strtoull(text, nullptr, 10) : 0;
}

void baton_result_free(baton_result* result) { delete result; }

baton_test_broker* baton_test_broker_start(const baton_field* options, size_t count, baton_result** failure) {
  return baton::c::create<baton_test_broker>(failure, [&] {
    baton::detail::NamedOptions given = baton::c::options_in(options, count);
    const baton::TestBrokerOptions chosen{given.text("program").value_or("batond"), given.texts("argument")};
    given.require_all_taken();
    return new baton_test_broker(chosen);
  });
}

const char* baton_test_broker_address(const baton_test_broker* broker) { return broker->address().c_str(); }
int baton_test_broker_pid(const baton_test_broker* broker) { return broker->pid(); }
void baton_test_broker_stop(baton_test_broker* broker) { delete broker; }
