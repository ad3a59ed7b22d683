// Package batontest gives a test a real broker of its own. It needs batond in PATH.
package batontest

import (
	"context"
	"testing"

	"baton"
	"baton/internal/native"
)

// Broker listens on a free loopback port. It dies with this process, however that ends.
type Broker struct {
	Address string
	Pid     int // For staging an outage with SIGSTOP or SIGKILL.
}

// Start starts a broker with these further flags, and stops it when the test ends.
func Start(t testing.TB, flags ...string) Broker {
	t.Helper()
	var options []native.Field
	for _, flag := range flags {
		options = append(options, native.Field{Name: "argument", Value: flag})
	}
	started, failure := native.StartBroker(options)
	if started == nil {
		t.Fatal(failure.Text("message"))
		return Broker{}
	}
	t.Cleanup(started.Stop)
	return Broker{started.Address, started.Pid}
}

// Connect gives a new client of this broker, and closes it when the test ends.
func (b Broker) Connect(t testing.TB) *baton.Client {
	t.Helper()
	client, err := baton.Connect(context.Background(), baton.Config{Brokers: []string{b.Address}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	return client
}
