/* Baton's C API, for programs in C and for bindings to other languages. docs/c.md has the fields of each
 * call.
 *
 * You submit a call with a tag of your choice, and later take a result with that tag. Arguments and results
 * are named fields of text, so a later release can add to either without changing a type or a function.
 *
 * Any thread may call any function. None throws, or keeps a pointer that it was given. A forked child must
 * not use its parent's client.
 */
#ifndef BATON_C_H
#define BATON_C_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct baton_client baton_client;
typedef struct baton_result baton_result;
typedef struct baton_test_broker baton_test_broker;

/* `value` is any bytes. In a result, a zero byte follows them. */
typedef struct baton_field {
  const char* name;
  const char* value;
  size_t size;
} baton_field;

/* A field whose value is a string literal. */
#define BATON_FIELD(name, literal) \
  { (name), "" literal, sizeof(literal) - 1 }

/* A later release may add codes. Treat one that you do not know as a failure. */
enum baton_code {
  BATON_OK = 0,
  BATON_INVALID_ARGUMENT = 1,
  BATON_UNAVAILABLE = 2,
  BATON_BUSY = 3,
  BATON_TIMEOUT = 4,
  BATON_CANCELLED = 5,
  BATON_LOST = 6,
  BATON_CLOSED = 7,
  BATON_LIMIT_EXCEEDED = 8,
  BATON_STORAGE = 9,
  BATON_PROTOCOL = 10,
  BATON_DEADLOCK = 11,
  BATON_NO_MAJORITY = 12,
  BATON_NOT_PERMITTED = 13,
  BATON_SUPERSEDED = 14,
  BATON_ALREADY_DONE = 15,
  BATON_REVOKED = 16
};

enum baton_call {
  BATON_CONNECT = 1,
  BATON_ACQUIRE = 2,
  BATON_RENEW = 3,
  BATON_RELEASE = 4,
  BATON_DOWNGRADE = 5,
  BATON_TRY_UPGRADE = 6,
  BATON_WAIT = 7,
  BATON_NOTIFY = 8,
  BATON_MARK_DONE = 9,
  BATON_ACQUIRE_DETACHED = 10,
  BATON_RENEW_DETACHED = 11,
  BATON_RELEASE_DETACHED = 12,
  BATON_ADOPT = 13,
  BATON_DETACH = 14,
  BATON_THROTTLE = 15,
  BATON_DEFINE = 16,
  BATON_UNDEFINE = 17,
  BATON_CHECK = 18,
  BATON_INSPECT = 19,
  BATON_WATCH = 20,
  BATON_NEXT = 21
};

const char* baton_version(void);

/* As in "busy". */
const char* baton_code_name(int code);

/* Starts from the BATON_* variables, applies the options, and returns at once. If it returns null and
 * `failure` is not null, it sets that to a result that says why, or to null if memory ran out. */
baton_client* baton_open(const baton_field* options, size_t count, baton_result** failure);

/* Ends the session, which takes at most half a second unless a detached grant is on its way. Every call
 * then has its result, and every hold is lost. It is safe to repeat. */
void baton_close(baton_client* client);

/* Closes the client, and frees it with the results that were not taken. No other thread may be using it. */
void baton_free(baton_client* client);

/* Starts a call, and returns at once. Exactly one result with the tag follows, unless it returns a failure.
 * The tag must not be 0, or that of a call that has had no result yet. */
int baton_submit(baton_client* client, uint64_t tag, int call, const baton_field* fields, size_t count);

/* Ends that call's wait. Its result still follows, and may be a grant that came first. */
void baton_cancel(baton_client* client, uint64_t tag);

/* It is readable when baton_next() has work to do. Poll it, but never read or close it. */
int baton_fd(const baton_client* client);

/* Gives the next result, or null. A result with the tag 0 says that the hold in its field "hold" is lost. */
baton_result* baton_next(baton_client* client);

/* The same, but sleeps until there is one, or for this long unless that is negative. */
baton_result* baton_wait(baton_client* client, int timeout_ms);

/* For how many microseconds the hold is certain, by the clock alone. 0 means that it is not held. */
int64_t baton_remaining(baton_client* client, uint64_t hold);

/* For how many microseconds a revoked hold still keeps others out. */
int64_t baton_grace(baton_client* client, uint64_t hold);

/* Releases a hold without waiting for the broker, or ends a watch. A lost hold needs this or BATON_RELEASE.
 * A BATON_WAIT on the hold then fails as lost, and a BATON_NEXT on the watch gives nothing. */
void baton_drop(baton_client* client, uint64_t hold_or_watch);

uint64_t baton_result_tag(const baton_result* result);
int baton_result_code(const baton_result* result);

/* A failure has the field "message". Skip the names that you do not know. All last until the result is freed.
 */
const baton_field* baton_result_fields(const baton_result* result, size_t* count);

/* The first field with the name, or null and 0. */
const char* baton_result_text(const baton_result* result, const char* name);
uint64_t baton_result_number(const baton_result* result, const char* name);

void baton_result_free(baton_result* result);

/* A real broker for one test, which dies with this process. Its options are "program" and each "argument".
 * It returns once the broker takes connections, and reports a failure as baton_open() does. */
baton_test_broker* baton_test_broker_start(const baton_field* options, size_t count, baton_result** failure);
const char* baton_test_broker_address(const baton_test_broker* broker);
int baton_test_broker_pid(const baton_test_broker* broker);
void baton_test_broker_stop(baton_test_broker* broker);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */

#endif
