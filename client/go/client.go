package baton

import (
	"context"
	"errors"
	"strconv"
	"time"

	"baton/internal/native"
)

// Client is one session with one group of brokers. It reconnects by itself.
type Client struct{ link *link }

// Connect opens a session, so that a wrong address or key shows at once.
func Connect(ctx context.Context, config Config) (*Client, error) {
	l, err := openLink(config.fields())
	if err != nil {
		return nil, err
	}
	if _, err := l.ask(ctx, native.Connect, nil); err != nil {
		l.close()
		return nil, err
	}
	return &Client{l}, nil
}

// Close ends the session. Calls under way give ErrClosed, and holds are lost. It is safe to repeat, and
// never fails.
func (c *Client) Close() error {
	c.link.close()
	return nil
}

// Acquire waits for its turn. The context ends only the wait. Nothing re-enters unless it names an Owner.
func (c *Client) Acquire(ctx context.Context, name string, options ...Option) (*Lock, error) {
	return lockOf(c.link.wait(ctx, native.Acquire, named(name).withOptions(options)))
}

// TryAcquire gives ErrBusy if the lock is held or waited for.
func (c *Client) TryAcquire(ctx context.Context, name string, options ...Option) (*Lock, error) {
	return lockOf(c.link.wait(ctx, native.Acquire, named(name).withOptions(options).with("timeout", "0")))
}

// AcquireAll takes all the names or none, so two of these cannot deadlock. The locks are in the order given.
func (c *Client) AcquireAll(ctx context.Context, names []string, options ...Option) ([]*Lock, error) {
	ended, err := c.link.wait(ctx, native.Acquire, fields{}.withEach("name", names).withOptions(options))
	if err != nil {
		return nil, err
	}
	return ended.locks, nil
}

// Once runs the job under the lock, unless it has succeeded for this key, and reports whether it ran. The key
// may be empty with OncePer. If the job gives an error, nothing is marked, and another may try.
func (c *Client) Once(ctx context.Context, name, key string, job func(*Lock) error, options ...Option) (bool, error) {
	hasPeriod := false
	for _, given := range options {
		hasPeriod = hasPeriod || given.name == "once_per"
	}
	lock, err := lockOf(c.link.wait(ctx, native.Acquire, named(name).withOptions(options).withIf(key != "" || !hasPeriod, "once", key)))
	if errors.Is(err, ErrAlreadyDone) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer lock.Release()
	if err := job(lock); err != nil {
		return true, err
	}
	return true, failureOf(c.link.ask(context.Background(), native.MarkDone, lock.fields()))
}

// Throttle waits for a turn under the name's rate, or the Rate option, and holds nothing.
func (c *Client) Throttle(ctx context.Context, name string, options ...Option) error {
	return failureOf(c.link.wait(ctx, native.Throttle, named(name).withOptions(options)))
}

// AcquireDetached takes a hold that outlives this process, until its TTL or a release by its handle.
func (c *Client) AcquireDetached(ctx context.Context, name string, ttl time.Duration, options ...Option) (DetachedHold, error) {
	return detachedOf(c.link.wait(ctx, native.AcquireDetached, named(name).withOptions(options).with("ttl", seconds(ttl))))
}

// RenewDetached makes the hold end ttl from now, or with 0, its last TTL from now.
func (c *Client) RenewDetached(ctx context.Context, handle string, ttl time.Duration) error {
	arguments := fields{}.with("handle", handle).withIf(ttl != 0, "ttl", seconds(ttl))
	return failureOf(c.link.ask(ctx, native.RenewDetached, arguments))
}

// ReleaseDetached gives ErrLost if the hold had ended.
func (c *Client) ReleaseDetached(ctx context.Context, handle string) error {
	return failureOf(c.link.ask(ctx, native.ReleaseDetached, fields{}.with("handle", handle)))
}

// Adopt moves a detached hold into this session, with its token and slots. If it fails, the hold may be over.
func (c *Client) Adopt(ctx context.Context, handle string) (*Lock, error) {
	return lockOf(c.link.ask(ctx, native.Adopt, fields{}.with("handle", handle)))
}

// Define replaces the name's definition, even while it is in use. It takes Limit or Items, Rate and MaxWaiters.
func (c *Client) Define(ctx context.Context, name string, options ...Option) error {
	return failureOf(c.link.ask(ctx, native.Define, named(name).withOptions(options)))
}

// Undefine reports whether the name was defined.
func (c *Client) Undefine(ctx context.Context, name string) (bool, error) {
	return answerOf(c.link.ask(ctx, native.Undefine, named(name)))
}

// Check asks the broker whether the token holds the name now.
func (c *Client) Check(ctx context.Context, name string, token uint64) (bool, error) {
	return answerOf(c.link.ask(ctx, native.Check, named(name).with("token", strconv.FormatUint(token, 10))))
}

// Inspect says who holds the name, and who waits for it.
func (c *Client) Inspect(ctx context.Context, name string) (LockInfo, error) {
	ended, err := c.link.ask(ctx, native.Inspect, named(name))
	if err != nil {
		return LockInfo{}, err
	}
	return infoOf(ended.result), nil
}

// Watch follows who holds the name, as for finding a leader.
func (c *Client) Watch(ctx context.Context, name string) (*Watch, error) {
	ended, err := c.link.ask(ctx, native.Watch, named(name))
	if err != nil {
		return nil, err
	}
	watch := &Watch{link: c.link, id: ended.result.Text("watch"), closed: make(chan struct{})}
	return watch, nil
}
