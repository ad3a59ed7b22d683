package baton

import (
	"time"

	"baton/internal/native"
)

// Waiter is a claim in a lock's queue. Its label is another client's text: escape it before you show it.
type Waiter struct {
	Label  string
	Shared bool
	Age    time.Duration
}

// Holder is a claim that has been granted.
type Holder struct {
	Label  string
	Shared bool
	Age    time.Duration
	Token  uint64
	Value  string
	Slots  []string
}

// LockInfo says who holds a name, and who waits for it, in queue order.
type LockInfo struct {
	Holders []Holder
	Waiters []Waiter
}

// DetachedHold belongs to no process. Whoever knows its handle can renew, release or adopt it.
type DetachedHold struct {
	Handle string
	Token  uint64
	Slots  []string
}

// rowsOf splits a result at each field that has one of the names.
func rowsOf(result native.Result, openers ...string) []native.Result {
	var rows []native.Result
	for _, field := range result.Fields {
		for _, opener := range openers {
			if field.Name == opener {
				rows = append(rows, native.Result{})
			}
		}
		if len(rows) > 0 {
			row := &rows[len(rows)-1]
			row.Fields = append(row.Fields, field)
		}
	}
	return rows
}

func slotsIn(row native.Result) []string {
	var slots []string
	for _, field := range row.Fields {
		if field.Name == "slot" {
			slots = append(slots, field.Value)
		}
	}
	return slots
}

func infoOf(result native.Result) LockInfo {
	var info LockInfo
	for _, row := range rowsOf(result, "holder", "waiter") {
		claim := Waiter{row.Fields[0].Value, row.Text("shared") == "true", time.Duration(number(row.Text("age_ms"))) * time.Millisecond}
		if row.Fields[0].Name == "waiter" {
			info.Waiters = append(info.Waiters, claim)
			continue
		}
		info.Holders = append(info.Holders, Holder{claim.Label, claim.Shared, claim.Age, number(row.Text("token")), row.Text("value"), slotsIn(row)})
	}
	return info
}

func detachedOf(ended *call, err error) (DetachedHold, error) {
	if err != nil {
		return DetachedHold{}, err
	}
	return DetachedHold{ended.result.Text("handle"), number(ended.result.Text("token")), slotsIn(ended.result)}, nil
}

func answerOf(ended *call, err error) (bool, error) {
	return err == nil && ended.result.Text("yes") == "true", err
}

func lockOf(ended *call, err error) (*Lock, error) {
	if err != nil {
		return nil, err
	}
	return ended.locks[0], nil
}

func failureOf(_ *call, err error) error { return err }
