package baton

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"sync"
	"syscall"

	"baton/internal/native"
)

// link matches the native client's results with their calls.
type link struct {
	// Goroutines queue here, and not inside C, where each would take a thread.
	mutex     sync.Mutex
	native    *native.Client // It is nil once it has been freed.
	lastTag   uint64
	calls     map[uint64]*call
	holds     map[uint64]*Lock
	isClosing bool

	news    *os.File
	reading sync.WaitGroup
	closing sync.Once
}

type call struct {
	done   chan struct{}
	result native.Result
	locks  []*Lock
}

func openLink(options fields) (*link, error) {
	client, failure := native.Open(options)
	if client == nil {
		return nil, errorOf(failure)
	}
	// The runtime's poller takes only a descriptor that is non-blocking, and closes it afterwards.
	fd, _, errno := syscall.Syscall(syscall.SYS_FCNTL, uintptr(client.Fd()), syscall.F_DUPFD_CLOEXEC, 0)
	if errno != 0 {
		client.Free()
		return nil, &Error{"limit_exceeded", fmt.Sprint("cannot start a client: ", errno)}
	}
	_ = syscall.SetNonblock(int(fd), true) // It cannot fail for an open descriptor.
	l := &link{native: client, calls: map[uint64]*call{}, holds: map[uint64]*Lock{}, news: os.NewFile(fd, "baton")}
	l.reading.Add(1)
	go l.read()
	return l, nil
}

func (l *link) read() {
	defer l.reading.Done()
	if raw, err := l.news.SyscallConn(); err == nil {
		_ = raw.Read(func(uintptr) bool { // It returns once the file is closed.
			for l.deliverOne() {
			}
			return false
		})
	}
}

func (l *link) deliverOne() bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	result, ok := l.native.Next()
	if !ok {
		return false
	}
	if result.Tag == 0 {
		if lock := l.holds[number(result.Text("hold"))]; lock != nil {
			lock.lose(errorOf(result), result.Text("cause"))
		}
		return true
	}
	ended := l.calls[result.Tag]
	delete(l.calls, result.Tag)
	ended.result = result
	// A hold must be known before its loss is.
	for _, row := range rowsOf(result, "hold") {
		lock := newLock(l, row)
		l.holds[lock.hold] = lock
		if l.isClosing {
			lock.loseToClosing()
		}
		ended.locks = append(ended.locks, lock)
	}
	close(ended.done)
	return true
}

func (l *link) submit(kind native.Call, arguments fields) (uint64, *call, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.native == nil {
		return 0, nil, &Error{"closed", "the client is closed"}
	}
	l.lastTag++
	if failure, ok := l.native.Submit(l.lastTag, kind, arguments); !ok {
		return 0, nil, errorOf(failure)
	}
	started := &call{done: make(chan struct{})}
	l.calls[l.lastTag] = started
	return l.lastTag, started, nil
}

// wait is for the calls that can be cancelled. A grant that came first is not thrown away.
func (l *link) wait(ctx context.Context, kind native.Call, arguments fields) (*call, error) {
	return l.run(ctx, kind, arguments, func(tag uint64, started *call) error {
		l.use(func(client *native.Client) { client.Cancel(tag) })
		<-started.done
		if started.result.Code == "cancelled" {
			return ctx.Err()
		}
		return errorOf(started.result)
	})
}

// ask is for the rest, which go on if the context ends. What such a call gets in the end is given back.
func (l *link) ask(ctx context.Context, kind native.Call, arguments fields) (*call, error) {
	return l.run(ctx, kind, arguments, func(_ uint64, started *call) error {
		go func() {
			<-started.done
			for _, lock := range started.locks {
				_ = lock.Release()
			}
			l.use(func(client *native.Client) { client.Drop(number(started.result.Text("watch"))) })
		}()
		return ctx.Err()
	})
}

func (l *link) run(ctx context.Context, kind native.Call, arguments fields, interrupt func(uint64, *call) error) (*call, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	tag, started, err := l.submit(kind, arguments)
	if err != nil {
		return nil, err
	}
	select {
	case <-started.done:
		return started, errorOf(started.result)
	case <-ctx.Done():
		return started, interrupt(tag, started)
	}
}

// use does nothing once the client is closed.
func (l *link) use(work func(*native.Client)) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.native != nil {
		work(l.native)
	}
}

func (l *link) close() {
	l.closing.Do(func() {
		// The holders must know before anyone else can have their locks.
		l.use(func(*native.Client) {
			l.isClosing = true
			for _, lock := range l.holds {
				lock.loseToClosing()
			}
		})
		l.native.Close()
		_ = l.news.Close()
		l.reading.Wait()
		for {
			for l.deliverOne() {
			}
			if l.free() {
				return
			}
		}
	})
}

// free gives false if another call has come, whose result must be delivered first.
func (l *link) free() bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if len(l.calls) != 0 {
		return false
	}
	l.native.Free()
	l.native = nil
	return true
}

func number(text string) uint64 {
	value, _ := strconv.ParseUint(text, 10, 64) // A field that is missing counts as 0.
	return value
}
