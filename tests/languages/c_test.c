/* What only C has. The bindings cover the calls themselves. */
#include <assert.h>
#include <baton/c.h>
#include <poll.h>
#include <string.h>

static baton_result* next(baton_client* client, uint64_t tag, int code) {
  baton_result* result = NULL;
  struct pollfd ready = {baton_fd(client), POLLIN, 0};
  while (result == NULL) {
    assert(poll(&ready, 1, 60000) == 1);
    result = baton_next(client);
  }
  assert(baton_result_tag(result) == tag && baton_result_code(result) == code);
  return result;
}

static void expect_failure(baton_client* client, uint64_t tag, int code, const char* words) {
  baton_result* result = next(client, tag, code);
  assert(strstr(baton_result_text(result, "message"), words) != NULL);
  baton_result_free(result);
}

static void slips_are_results(baton_client* client) {
  const baton_field misspelt[] = {BATON_FIELD("name", "job"), BATON_FIELD("tll", "1s")};
  const baton_field stale = BATON_FIELD("hold", "12345");
  const baton_field empty = {NULL, NULL, 7};
  assert(baton_submit(client, 0, BATON_CONNECT, NULL, 0) == BATON_INVALID_ARGUMENT);
  baton_submit(client, 1, BATON_ACQUIRE, misspelt, 2);
  baton_submit(client, 2, 999, NULL, 0);
  baton_submit(client, 3, BATON_RELEASE, &stale, 1);
  baton_submit(client, 4, BATON_CHECK, misspelt, 1);
  baton_submit(client, 5, BATON_CONNECT, &empty, 1);
  expect_failure(client, 1, BATON_INVALID_ARGUMENT, "'tll' is not an option");
  expect_failure(client, 2, BATON_INVALID_ARGUMENT, "has no call 999");
  expect_failure(client, 3, BATON_LOST, "released");
  expect_failure(client, 4, BATON_INVALID_ARGUMENT, "'token' is missing");
  expect_failure(client, 5, BATON_INVALID_ARGUMENT, "is not an option");
  baton_cancel(client, 77);
  baton_drop(client, 77);
  assert(baton_remaining(client, 77) == 0 && baton_wait(client, 1) == NULL);
}

static void a_loss_follows_its_grant(baton_client* client) {
  const baton_field brief[] = {BATON_FIELD("name", "brief"), BATON_FIELD("ttl", "1ms")};
  baton_submit(client, 1, BATON_ACQUIRE, brief, 2);
  baton_result* grant = next(client, 1, BATON_OK);
  baton_result* loss = next(client, 0, BATON_LOST);
  assert(baton_result_number(loss, "hold") == baton_result_number(grant, "hold"));
  assert(baton_remaining(client, baton_result_number(grant, "hold")) == 0);
  baton_drop(client, baton_result_number(grant, "hold"));
  baton_result_free(grant);
  baton_result_free(loss);
}

/* Gives the field that names the hold or watch, whose text lasts as long as the result. */
static baton_field subject_of(const baton_result* result, const char* name) {
  const char* number = baton_result_text(result, name);
  return (baton_field){name, number, strlen(number)};
}

static void dropping_ends_a_call(baton_client* client) {
  const baton_field name = BATON_FIELD("name", "dropped");
  baton_submit(client, 1, BATON_WATCH, &name, 1);
  baton_result* watch = next(client, 1, BATON_OK);
  const baton_field reading = subject_of(watch, "watch");
  baton_submit(client, 2, BATON_NEXT, &reading, 1);
  baton_result_free(next(client, 2, BATON_OK));
  baton_submit(client, 3, BATON_NEXT, &reading, 1);
  baton_drop(client, baton_result_number(watch, "watch"));
  baton_result_free(next(client, 3, BATON_OK));
  baton_result_free(watch);

  baton_submit(client, 4, BATON_ACQUIRE, &name, 1);
  baton_result* grant = next(client, 4, BATON_OK);
  const baton_field sleeping[] = {subject_of(grant, "hold"), BATON_FIELD("condition", "never")};
  baton_submit(client, 5, BATON_WAIT, sleeping, 2);
  baton_drop(client, baton_result_number(grant, "hold"));
  expect_failure(client, 5, BATON_LOST, "released");
  baton_result_free(grant);
}

static void closing_ends_every_call(baton_client* client) {
  const baton_field job = BATON_FIELD("name", "job");
  for (uint64_t tag = 1; tag <= 3; ++tag) baton_submit(client, tag, BATON_ACQUIRE, &job, 1);
  baton_result_free(next(client, 1, BATON_OK));
  baton_cancel(client, 2);
  expect_failure(client, 2, BATON_CANCELLED, "'job'");
  baton_close(client);
  /* The failure and the loss come from two threads, in either order. */
  int codes = 0;
  for (baton_result* result = NULL; (result = baton_next(client)) != NULL; baton_result_free(result))
    codes |= 1 << baton_result_code(result);
  assert(codes == (1 << BATON_CLOSED | 1 << BATON_LOST));
  baton_submit(client, 4, BATON_ACQUIRE, &job, 1);
  expect_failure(client, 4, BATON_CLOSED, "");
  baton_submit(client, 5, BATON_CONNECT, NULL, 0);
}

int main(void) {
  baton_result* failure = NULL;
  const baton_field wrong = BATON_FIELD("session_timeout", "soon");
  assert(baton_open(&wrong, 1, &failure) == NULL && baton_open(&wrong, 1, NULL) == NULL);
  assert(strcmp(baton_code_name(baton_result_code(failure)), "invalid_argument") == 0);
  baton_result_free(failure);

  baton_test_broker* broker = baton_test_broker_start(NULL, 0, NULL);
  const char* address = baton_test_broker_address(broker);
  const baton_field brokers = {"brokers", address, strlen(address)};
  baton_client* client = baton_open(&brokers, 1, NULL);
  slips_are_results(client);
  a_loss_follows_its_grant(client);
  dropping_ends_a_call(client);
  closing_ends_every_call(client);
  baton_free(client);
  baton_test_broker_stop(broker);
  return 0;
}
