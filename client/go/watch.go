package baton

import (
	"context"
	"sync"

	"baton/internal/native"
)

// Watch keeps a name's changes of holder in order until they are read. One goroutine at a time may read it.
type Watch struct {
	link    *link
	id      string
	closed  chan struct{}
	closing sync.Once
}

// Next gives the holders after the next change, or the first time, the holders now. None means free.
func (w *Watch) Next(ctx context.Context) ([]Holder, error) {
	reading, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		select {
		case <-w.closed:
			stop()
		case <-reading.Done():
		}
	}()
	ended, err := w.link.wait(reading, native.Next, fields{}.with("watch", w.id))
	hasChanged, err := answerOf(ended, err)
	switch {
	case hasChanged:
		return infoOf(ended.result).Holders, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case reading.Err() != nil:
		return nil, &Error{"closed", "the watch is closed"}
	}
	return nil, err
}

// Close ends the watch, and any Next under way. It is safe to repeat, and never fails.
func (w *Watch) Close() error {
	w.closing.Do(func() { close(w.closed) })
	w.link.use(func(client *native.Client) { client.Drop(number(w.id)) })
	return nil
}
