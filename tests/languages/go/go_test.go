// What only Go has. The contract covers the locks themselves.
package user

import (
	"context"
	"errors"
	"flag"
	"os"
	"runtime"
	"sync"
	"syscall"
	"testing"
	"time"

	"baton"
	"baton/batontest"
)

var crowd = flag.Int("crowd", 2000, "how many goroutines wait at once")
var ctx = context.Background()

func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

func expect(t *testing.T, err, wanted error) {
	t.Helper()
	if !errors.Is(err, wanted) {
		t.Fatalf("got %v, and not %v", err, wanted)
	}
}

func awaitWaiters(client *baton.Client, name string, count int) {
	for len(must(client.Inspect(ctx, name)).Waiters) != count {
		time.Sleep(time.Duration(count) * 10 * time.Microsecond)
	}
}

func TestWaitingGoroutinesTakeNoThreads(t *testing.T) {
	client := batontest.Start(t).Connect(t)
	first := must(client.Acquire(ctx, "crowd"))
	var count int
	var inside sync.Mutex
	var all sync.WaitGroup
	for waiter := 0; waiter < *crowd; waiter++ {
		all.Add(1)
		go func() {
			defer all.Done()
			defer must(client.Acquire(ctx, "crowd")).Release()
			if !inside.TryLock() {
				panic("two holders")
			}
			defer inside.Unlock()
			count++
		}()
	}
	awaitWaiters(client, "crowd", *crowd)
	threads := len(must(os.ReadDir("/proc/self/task")))
	t.Log(*crowd, "goroutines wait on", threads, "threads")
	if threads > 2*runtime.NumCPU()+20 {
		t.Fatal("too many threads")
	}
	expect(t, first.Release(), nil)
	all.Wait()
	if count != *crowd {
		t.Fatal("only", count, "had their turns")
	}
}

func TestAContextEndsOnlyTheWait(t *testing.T) {
	client := batontest.Start(t).Connect(t)
	waiting, stop := context.WithCancel(ctx)
	lock := must(client.Acquire(waiting, "job"))
	stop()
	_, err := client.Acquire(waiting, "free")
	expect(t, err, context.Canceled)
	brief, stop := context.WithTimeout(ctx, 10*time.Millisecond)
	defer stop()
	_, err = client.Acquire(brief, "job")
	expect(t, err, context.DeadlineExceeded)
	if !lock.Held() || lock.Context().Err() != nil {
		t.Fatal("the hold has ended")
	}
	expect(t, lock.Release(), nil)
	expect(t, lock.Release(), nil)
	expect(t, lock.Context().Err(), context.Canceled)
	expect(t, lock.Err(), nil)
}

func TestCancelsThatCrossGrantsLeakNothing(t *testing.T) {
	client := batontest.Start(t).Connect(t)
	var all sync.WaitGroup
	for worker := 0; worker < 8; worker++ {
		all.Add(1)
		go func() {
			defer all.Done()
			for turn := 0; turn < 300; turn++ {
				brief, stop := context.WithTimeout(ctx, time.Duration(turn)*5*time.Microsecond)
				if lock, err := client.Acquire(brief, "job"); err == nil {
					lock.Release()
				}
				stop()
			}
		}()
	}
	all.Wait()
	must(client.Acquire(ctx, "job", baton.Timeout(20*time.Second)))
}

func TestASilentBrokerCancelsTheLocksContext(t *testing.T) {
	broker := batontest.Start(t)
	client := must(baton.Connect(ctx, baton.Config{Brokers: []string{broker.Address}, SessionTimeout: time.Second}))
	defer client.Close()
	lock := must(client.Acquire(ctx, "job"))
	expect(t, syscall.Kill(broker.Pid, syscall.SIGSTOP), nil)
	<-lock.Context().Done()
	expect(t, lock.Err(), baton.ErrLost)
	expect(t, lock.Release(), baton.ErrLost)

	brief, stop := context.WithTimeout(ctx, 10*time.Millisecond)
	defer stop()
	_, err := client.Check(brief, "job", 1)
	expect(t, err, context.DeadlineExceeded)
	_, err = baton.Connect(ctx, baton.Config{Brokers: []string{broker.Address}, ConnectTimeout: 50 * time.Millisecond})
	expect(t, err, baton.ErrUnavailable)
}

func TestClosingEndsEveryCall(t *testing.T) {
	client := batontest.Start(t).Connect(t)
	lock := must(client.Acquire(ctx, "job"))
	watches := []*baton.Watch{must(client.Watch(ctx, "free")), must(client.Watch(ctx, "free"))}
	ended := make(chan error)
	for _, watch := range watches {
		must(watch.Next(ctx))
		go func(watch *baton.Watch) { _, err := watch.Next(ctx); ended <- err }(watch)
	}
	watches[0].Close()
	expect(t, <-ended, baton.ErrClosed)
	go func() { _, err := client.Acquire(ctx, "job"); ended <- err }()
	go func() {
		for {
			if _, err := client.Check(ctx, "job", 1); err != nil {
				ended <- err
				return
			}
		}
	}()
	awaitWaiters(client, "job", 1)
	go client.Close()
	client.Close()
	for calls := 0; calls < 3; calls++ {
		expect(t, <-ended, baton.ErrClosed)
	}
	expect(t, lock.Err(), baton.ErrLost)
	expect(t, lock.Release(), baton.ErrLost)
}

func TestHoldersKnowOfAClosingBeforeTheNextHolderDoes(t *testing.T) {
	broker := batontest.Start(t)
	other := broker.Connect(t)
	for round := 0; round < 20; round++ {
		client := broker.Connect(t)
		lock := must(client.Acquire(ctx, "job"))
		go func() { awaitWaiters(other, "job", 1); client.Close() }()
		next := must(other.Acquire(ctx, "job"))
		expect(t, lock.Context().Err(), context.Canceled)
		expect(t, next.Release(), nil)
	}
}

func TestErrAgreesWithRelease(t *testing.T) {
	client := batontest.Start(t).Connect(t)
	for round := 0; round < 20; round++ {
		lock := must(client.Acquire(ctx, "job"))
		_ = lock.Renew(ctx, time.Millisecond) // It may be lost before the answer.
		for lock.Held() {
			runtime.Gosched()
		}
		expect(t, lock.Release(), baton.ErrLost)
		expect(t, lock.Err(), baton.ErrLost)
	}
}

func TestSlipsAreRefused(t *testing.T) {
	client := batontest.Start(t).Connect(t)
	for _, option := range []baton.Option{baton.TTL(-time.Second), baton.Limit(-1), baton.MaxWaiters(1)} {
		_, err := client.Acquire(ctx, "job", option)
		expect(t, err, baton.ErrInvalidArgument)
	}
	_, err := client.Once(ctx, "job", "", func(*baton.Lock) error { return nil })
	expect(t, err, baton.ErrInvalidArgument)
	if name := "zero \x00 and \xff"; must(client.Acquire(ctx, name)).Name() != name {
		t.Fatal("the name has changed")
	}
}
