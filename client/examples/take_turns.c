/* Takes a lock and gives it back. The broker comes from BATON_BROKER. */
#include <baton/c.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Makes one call, and sleeps until it is over. An event loop would poll baton_fd() instead. */
static baton_result* call(baton_client* client, int kind, const baton_field* fields, size_t count) {
  if (baton_submit(client, 1, kind, fields, count) != BATON_OK) abort();
  baton_result* result = baton_wait(client, -1);
  if (baton_result_code(result) == BATON_OK) return result;
  fprintf(stderr, "%s\n", baton_result_text(result, "message"));
  exit(1);
}

int main(void) {
  baton_client* client = baton_open(NULL, 0, NULL);
  if (client == NULL) return 1;

  const baton_field wanted[] = {BATON_FIELD("name", "orders/42"), BATON_FIELD("timeout", "1m")};
  baton_result* grant = call(client, BATON_ACQUIRE, wanted, 2);
  printf("writing with token %" PRIu64 "\n", baton_result_number(grant, "token"));

  const char* hold = baton_result_text(grant, "hold");
  const baton_field held = {"hold", hold, strlen(hold)};
  baton_result_free(call(client, BATON_RELEASE, &held, 1));
  baton_result_free(grant);
  baton_free(client);
  return 0;
}
