package baton

import (
	"strconv"
	"strings"
	"time"

	"baton/internal/native"
)

// Config says how to reach the brokers. A field that is zero comes from the BATON_* variables, or else has
// its default.
type Config struct {
	Brokers             []string      // The members of one group.
	Majority            []string      // In place of Brokers: an odd number of independent brokers or groups.
	SessionTimeout      time.Duration // How long the broker keeps the holds after the last heartbeat.
	ConnectTimeout      time.Duration // How long a call may go without a broker's answer.
	Label               string        // Shown to operators.
	ReleaseOnDisconnect bool          // Frees the holds when the connection closes. This can give two holders.
	Key                 string        // This client's .key file.
	BrokerKeys          []string      // The brokers' .pub files.
}

type fields []native.Field

func (f fields) with(name, value string) fields {
	return append(f, native.Field{Name: name, Value: value})
}

func (f fields) withIf(condition bool, name, value string) fields {
	if !condition {
		return f
	}
	return f.with(name, value)
}

func (f fields) withEach(name string, values []string) fields {
	for _, value := range values {
		f = f.with(name, value)
	}
	return f
}

func (f fields) withOptions(options []Option) fields {
	for _, option := range options {
		f = f.withEach(option.name, option.values)
	}
	return f
}

func named(name string) fields { return fields{}.with("name", name) }

func seconds(span time.Duration) string { return strconv.FormatFloat(span.Seconds(), 'f', -1, 64) }

func (c Config) fields() fields {
	return fields{}.withEach("majority", c.Majority).
		withIf(len(c.Brokers) > 0, "brokers", strings.Join(c.Brokers, ",")).
		withIf(c.SessionTimeout != 0, "session_timeout", seconds(c.SessionTimeout)).
		withIf(c.ConnectTimeout != 0, "connect_timeout", seconds(c.ConnectTimeout)).
		withIf(c.Label != "", "label", c.Label).
		withIf(c.ReleaseOnDisconnect, "release_on_disconnect", "true").
		withIf(c.Key != "", "key", c.Key).
		withIf(len(c.BrokerKeys) > 0, "broker_keys", strings.Join(c.BrokerKeys, ","))
}

// Option changes what an acquire asks for.
type Option struct {
	name   string
	values []string
}

func option(name string, values ...string) Option { return Option{name, values} }

// Shared holds the lock together with other readers.
func Shared() Option { return option("shared", "true") }

// Limit makes the name a semaphore with this many permits.
func Limit(permits int) Option { return option("limit", strconv.Itoa(permits)) }

// Permits takes this many permits, of the name's definition or of its Limit.
func Permits(count int) Option { return option("permits", strconv.Itoa(count)) }

// Timeout ends the wait with ErrTimeout. Unlike a context's deadline, it tells a busy lock from an outage.
// With zero or less it tries once, and may give ErrBusy.
func Timeout(longest time.Duration) Option {
	if longest < 0 {
		longest = 0
	}
	return option("timeout", seconds(longest))
}

// TTL ends the hold this long after its grant or renewal, even if its holder is alive.
func TTL(ttl time.Duration) Option { return option("ttl", seconds(ttl)) }

// MinHold keeps the lock taken this long after the grant, even if it is released.
func MinHold(least time.Duration) Option { return option("min_hold", seconds(least)) }

// Poll tries at this interval, and never joins the queue.
func Poll(interval time.Duration) Option { return option("poll", seconds(interval)) }

// Jitter varies Poll's interval by up to this fraction.
func Jitter(fraction float64) Option {
	return option("jitter", strconv.FormatFloat(fraction, 'f', -1, 64))
}

// Value is shown to watchers while the lock is held.
func Value(value string) Option { return option("value", value) }

// Owner lets acquires of one client that have the same owner re-enter each other's holds.
func Owner(owner string) Option { return option("owner", owner) }

// Priority is from -100 to 100. A higher one goes ahead in the queue.
func Priority(priority int) Option { return option("priority", strconv.Itoa(priority)) }

// Rate allows at most count grants of the name in any span of that length.
func Rate(count int, span time.Duration) Option {
	return option("rate", strconv.Itoa(count)+"/"+seconds(span))
}

// Supersede ends the earlier waits that have this option or Preempt.
func Supersede() Option { return option("supersede", "true") }

// Preempt does the same, and such a holder loses its hold.
func Preempt() Option { return option("preempt", "true") }

// OncePer makes Client.Once run the job once in each period. Periods count from 1970 UTC.
func OncePer(period time.Duration) Option { return option("once_per", seconds(period)) }

// Remember says for how long Client.Once keeps a success. The default is 7 days.
func Remember(span time.Duration) Option { return option("remember", seconds(span)) }

// Items makes Client.Define give the name a pool with a permit for each.
func Items(items ...string) Option { return option("items", items...) }

// MaxWaiters makes Client.Define bound the name's queue.
func MaxWaiters(count int) Option { return option("max_waiters", strconv.Itoa(count)) }
