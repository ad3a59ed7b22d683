package baton

import "baton/internal/native"

// Error is every failure that Baton reports. Compare it with errors.Is. A call whose context ends gives
// the context's error instead.
type Error struct {
	Code    string // As in "busy".
	Message string // It names the cause, and is safe to print.
}

// The kinds of failure.
var (
	ErrInvalidArgument = kind("invalid_argument") // A bad name, option, address or handle.
	ErrUnavailable     = kind("unavailable")      // No broker could answer in the time allowed.
	ErrBusy            = kind("busy")             // The call was not to wait, or the queue is full.
	ErrTimeout         = kind("timeout")          // Another still had the lock when the Timeout option ran out.
	ErrLost            = kind("lost")             // The hold had ended, or the handle holds nothing.
	ErrClosed          = kind("closed")           // The client or the watch is closed.
	ErrLimitExceeded   = kind("limit_exceeded")   // The broker or this process is at one of its limits.
	ErrStorage         = kind("storage")          // The call needs the broker's disk, which is failing.
	ErrProtocol        = kind("protocol")         // The client and the broker do not understand each other.
	ErrDeadlock        = kind("deadlock")         // The wait would never end.
	ErrNoMajority      = kind("no_majority")      // In majority mode, too few brokers answered.
	ErrNotPermitted    = kind("not_permitted")    // The key may not do that.
	ErrSuperseded      = kind("superseded")       // A newer wait has ended this one.
	ErrAlreadyDone     = kind("already_done")     // The job that was to run once has succeeded.
	ErrRevoked         = kind("revoked")          // An operator ended the wait.
)

func kind(code string) error { return &Error{code, code} }

func (e *Error) Error() string { return "baton: " + e.Message }

// Is reports whether the target is a failure of the same kind.
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && other.Code == e.Code
}

func errorOf(result native.Result) error {
	if result.Code == "ok" {
		return nil
	}
	return &Error{result.Code, result.Text("message")}
}
