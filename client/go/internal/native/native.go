// Package native is <baton/c.h> in Go's types. It is the only package that uses cgo.
package native

/*
#cgo pkg-config: baton
#include <baton/c.h>
#include <stdlib.h>
#include <string.h>

// Go must not hand C a pointer to its own pointers. So it packs each name, a zero byte and the value into
// one buffer, and gives the values' sizes apart.
static baton_field* unpack(const char* packed, const size_t* sizes, size_t count) {
  baton_field* fields = malloc((count + 1) * sizeof *fields);
  for (size_t index = 0; fields != NULL && index < count; ++index) {
    fields[index] = (baton_field){packed, packed + strlen(packed) + 1, sizes[index]};
    packed = fields[index].value + sizes[index];
  }
  return fields;
}

static int submit(baton_client* client, uint64_t tag, int call, const char* packed, const size_t* sizes, size_t count) {
  baton_field* fields = unpack(packed, sizes, count);
  int code = fields != NULL ? baton_submit(client, tag, call, fields, count) : BATON_LIMIT_EXCEEDED;
  free(fields);
  return code;
}

static void* create(int is_broker, const char* packed, const size_t* sizes, size_t count, baton_result** failure) {
  baton_field* fields = unpack(packed, sizes, count);
  if (fields == NULL) return NULL;
  void* made = is_broker ? (void*)baton_test_broker_start(fields, count, failure) : (void*)baton_open(fields, count, failure);
  free(fields);
  return made;
}
*/
import "C"

import "unsafe"

// Call is a kind of call.
type Call int

// The kinds of call.
const (
	Connect         Call = C.BATON_CONNECT
	Acquire         Call = C.BATON_ACQUIRE
	Renew           Call = C.BATON_RENEW
	Release         Call = C.BATON_RELEASE
	Downgrade       Call = C.BATON_DOWNGRADE
	TryUpgrade      Call = C.BATON_TRY_UPGRADE
	Wait            Call = C.BATON_WAIT
	Notify          Call = C.BATON_NOTIFY
	MarkDone        Call = C.BATON_MARK_DONE
	AcquireDetached Call = C.BATON_ACQUIRE_DETACHED
	RenewDetached   Call = C.BATON_RENEW_DETACHED
	ReleaseDetached Call = C.BATON_RELEASE_DETACHED
	Adopt           Call = C.BATON_ADOPT
	Detach          Call = C.BATON_DETACH
	Throttle        Call = C.BATON_THROTTLE
	Define          Call = C.BATON_DEFINE
	Undefine        Call = C.BATON_UNDEFINE
	Check           Call = C.BATON_CHECK
	Inspect         Call = C.BATON_INSPECT
	Watch           Call = C.BATON_WATCH
	Next            Call = C.BATON_NEXT
)

// Field is one named argument, or part of a result.
type Field struct{ Name, Value string }

// Result is how a call ended, or with the tag 0, the news of a loss.
type Result struct {
	Tag    uint64
	Code   string
	Fields []Field
}

// Text gives the first field with the name.
func (r Result) Text(name string) string {
	for _, field := range r.Fields {
		if field.Name == name {
			return field.Value
		}
	}
	return ""
}

var outOfMemory = Result{Code: "limit_exceeded", Fields: []Field{{"message", "this process has run out of memory or threads"}}}

func pack(fields []Field) (*C.char, *C.size_t, C.size_t) {
	packed := make([]byte, 0, 64)
	sizes := make([]C.size_t, len(fields)+1)
	for index, field := range fields {
		packed = append(append(append(packed, field.Name...), 0), field.Value...)
		sizes[index] = C.size_t(len(field.Value))
	}
	packed = append(packed, 0)
	return (*C.char)(unsafe.Pointer(&packed[0])), &sizes[0], C.size_t(len(fields))
}

func take(result *C.baton_result) Result {
	if result == nil {
		return outOfMemory
	}
	defer C.baton_result_free(result)
	taken := Result{Tag: uint64(C.baton_result_tag(result)), Code: C.GoString(C.baton_code_name(C.baton_result_code(result)))}
	var count C.size_t
	first := C.baton_result_fields(result, &count)
	for _, field := range unsafe.Slice(first, count) {
		taken.Fields = append(taken.Fields, Field{C.GoString(field.name), C.GoStringN(field.value, C.int(field.size))})
	}
	return taken
}

func create(isBroker C.int, options []Field) (unsafe.Pointer, Result) {
	var failure *C.baton_result
	packed, sizes, count := pack(options)
	if made := C.create(isBroker, packed, sizes, count, &failure); made != nil {
		return made, Result{}
	}
	return nil, take(failure)
}

// Client is a baton_client.
type Client struct{ client *C.baton_client }

// Open gives a client, or else a result that says why not.
func Open(options []Field) (*Client, Result) {
	made, failure := create(0, options)
	if made == nil {
		return nil, failure
	}
	return &Client{(*C.baton_client)(made)}, failure
}

// Submit starts a call. If it cannot, it gives the failure and false.
func (c *Client) Submit(tag uint64, call Call, fields []Field) (Result, bool) {
	packed, sizes, count := pack(fields)
	return outOfMemory, C.submit(c.client, C.uint64_t(tag), C.int(call), packed, sizes, count) == C.BATON_OK
}

// Next gives the next result, if there is one.
func (c *Client) Next() (Result, bool) {
	result := C.baton_next(c.client)
	return take(result), result != nil
}

// Fd is readable when Next has work to do.
func (c *Client) Fd() int { return int(C.baton_fd(c.client)) }

// Cancel ends a call's wait.
func (c *Client) Cancel(tag uint64) { C.baton_cancel(c.client, C.uint64_t(tag)) }

// Remaining is in microseconds.
func (c *Client) Remaining(hold uint64) int64 {
	return int64(C.baton_remaining(c.client, C.uint64_t(hold)))
}

// Grace is in microseconds.
func (c *Client) Grace(hold uint64) int64 { return int64(C.baton_grace(c.client, C.uint64_t(hold))) }

// Drop lets go of a hold or a watch.
func (c *Client) Drop(id uint64) { C.baton_drop(c.client, C.uint64_t(id)) }

// Close ends the session.
func (c *Client) Close() { C.baton_close(c.client) }

// Free must be the last call.
func (c *Client) Free() { C.baton_free(c.client) }

// Broker is a baton_test_broker.
type Broker struct {
	Address string
	Pid     int
	broker  *C.baton_test_broker
}

// StartBroker gives a broker, or else a result that says why not.
func StartBroker(options []Field) (*Broker, Result) {
	made, failure := create(1, options)
	if made == nil {
		return nil, failure
	}
	broker := (*C.baton_test_broker)(made)
	return &Broker{C.GoString(C.baton_test_broker_address(broker)), int(C.baton_test_broker_pid(broker)), broker}, failure
}

// Stop must be called once.
func (b *Broker) Stop() { C.baton_test_broker_stop(b.broker) }
