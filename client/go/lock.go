package baton

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"time"

	"baton/internal/native"
)

// Lock is one hold on one name. It lasts until Release, even if nothing refers to it.
type Lock struct {
	link   *link
	hold   uint64
	name   string
	ctx    context.Context
	cancel context.CancelFunc

	mutex  sync.Mutex
	token  uint64
	slots  []string
	loss   error
	cause  string
	isOver bool
}

func newLock(l *link, row native.Result) *Lock {
	lock := &Lock{link: l, hold: number(row.Text("hold")), name: row.Text("name"), token: number(row.Text("token")), slots: slotsIn(row)}
	lock.ctx, lock.cancel = context.WithCancel(context.Background())
	return lock
}

// Name is the lock's name.
func (l *Lock) Name() string { return l.name }

// Token is greater than that of every earlier conflicting hold. Give it to the resource that you write to.
func (l *Lock) Token() uint64 {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.token
}

// Slots says which of its pool's numbers or items a hold of permits has.
func (l *Lock) Slots() []string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return append([]string(nil), l.slots...)
}

// Context is cancelled when the hold is lost or released.
func (l *Lock) Context() context.Context { return l.ctx }

// Err is an ErrLost that says why, once the hold has been lost. Otherwise it is nil.
func (l *Lock) Err() error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.loss
}

// Preempted reports whether it was lost to a newer claim, which is waiting for its release.
func (l *Lock) Preempted() bool { return l.wasLostAs("preempted") }

// Revoked reports whether an operator ended it. It then keeps others out for as long as Grace says.
func (l *Lock) Revoked() bool { return l.wasLostAs("revoked") }

// Held goes by the clock, and asks no broker. Once false, it stays false, except during Wait.
func (l *Lock) Held() bool { return l.Remaining() > 0 }

// Remaining is how long nobody else can get the lock, even if no broker answers again.
func (l *Lock) Remaining() time.Duration { return l.read((*native.Client).Remaining) }

// Grace is how long a revoked hold still keeps others out, so that its work can stop.
func (l *Lock) Grace() time.Duration { return l.read((*native.Client).Grace) }

// Release lets go, and waits for the broker's word. It gives ErrLost if the hold had been lost, since its
// work may have overlapped another's. Whatever it gives, the hold is over, and further calls give nil.
func (l *Lock) Release() error {
	if !l.end() {
		return nil
	}
	_, err := l.link.ask(context.Background(), native.Release, l.fields())
	if errors.Is(err, ErrLost) {
		l.lose(err, "lost")
	}
	if loss := l.Err(); loss != nil && (err == nil || errors.Is(err, ErrClosed)) {
		return loss
	}
	return err
}

// Renew makes the hold end ttl from now, or with 0, its last TTL from now.
func (l *Lock) Renew(ctx context.Context, ttl time.Duration) error {
	return failureOf(l.link.ask(ctx, native.Renew, l.fields().withIf(ttl != 0, "ttl", seconds(ttl))))
}

// Downgrade lets readers in, and keeps the token. It cannot be taken back, and so takes no context. Count
// the hold as shared even if it fails.
func (l *Lock) Downgrade() error {
	return failureOf(l.link.ask(context.Background(), native.Downgrade, l.fields()))
}

// TryUpgrade makes a shared hold exclusive, with a new token, if it is the only one. It never queues, and
// so takes no context.
func (l *Lock) TryUpgrade() (bool, error) {
	return l.update(l.link.ask(context.Background(), native.TryUpgrade, l.fields()))
}

// Wait releases, sleeps until notified, and acquires again with a new token. If the context ends, it gives
// that error, but only once it has the lock again. It may wake without a notify, so test in a loop.
func (l *Lock) Wait(ctx context.Context, condition string) error {
	woken, err := l.update(l.link.wait(ctx, native.Wait, l.fields().with("condition", condition)))
	if err == nil && !woken {
		return ctx.Err()
	}
	return err
}

// NotifyOne wakes the longest sleeper.
func (l *Lock) NotifyOne(condition string) error { return l.notify(condition, false) }

// NotifyAll wakes every sleeper.
func (l *Lock) NotifyAll(condition string) error { return l.notify(condition, true) }

// Detach hands the hold to a new handle without freeing the lock. This Lock then holds nothing.
func (l *Lock) Detach(ttl time.Duration) (DetachedHold, error) {
	hold, err := detachedOf(l.link.ask(context.Background(), native.Detach, l.fields().with("ttl", seconds(ttl))))
	if err == nil {
		l.end()
	}
	return hold, err
}

func (l *Lock) fields() fields { return fields{}.with("hold", strconv.FormatUint(l.hold, 10)) }

func (l *Lock) notify(condition string, all bool) error {
	arguments := l.fields().with("condition", condition).withIf(all, "all", "true")
	return failureOf(l.link.ask(context.Background(), native.Notify, arguments))
}

func (l *Lock) read(microseconds func(*native.Client, uint64) int64) (span time.Duration) {
	l.link.use(func(client *native.Client) { span = time.Duration(microseconds(client, l.hold)) * time.Microsecond })
	return span
}

func (l *Lock) update(ended *call, err error) (bool, error) {
	if err == nil {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.token, l.slots = number(ended.result.Text("token")), slotsIn(ended.result)
	}
	return answerOf(ended, err)
}

func (l *Lock) wasLostAs(cause string) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.cause == cause
}

func (l *Lock) lose(loss error, cause string) {
	l.mutex.Lock()
	if l.loss == nil {
		l.loss, l.cause = loss, cause
	}
	l.mutex.Unlock()
	l.cancel()
}

func (l *Lock) loseToClosing() {
	l.lose(&Error{"lost", "the hold was lost when its client was closed"}, "lost")
}

// end gives false if it was over already.
func (l *Lock) end() bool {
	l.cancel()
	l.link.use(func(*native.Client) { delete(l.link.holds, l.hold) })
	l.mutex.Lock()
	defer l.mutex.Unlock()
	wasOver := l.isOver
	l.isOver = true
	return !wasOver
}
