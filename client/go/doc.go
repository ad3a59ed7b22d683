// Package baton is the client of Baton, a distributed lock coordinator.
//
//	client, err := baton.Connect(ctx, baton.Config{Brokers: []string{"10.0.0.1:7411"}})
//	lock, err := client.Acquire(ctx, "orders/42")
//	defer lock.Release()
//	write(lock.Context(), row, lock.Token())
//
// Any goroutine may call any method, and one that waits takes no thread. The package needs cgo and libbaton,
// which it finds through pkg-config.
package baton
