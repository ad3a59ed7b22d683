// The Go agent. agents.py describes its commands.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"baton"
)

type fields map[string]string

// made is what one command has made, and can be cancelled by.
type made struct {
	sync.Mutex
	cancel context.CancelFunc
	locks  []*baton.Lock
	watch  *baton.Watch
}

func (f fields) span(key string) time.Duration {
	span, _ := time.ParseDuration(f[key])
	return span
}

func (f fields) number(key string) int {
	number, _ := strconv.Atoi(f[key])
	return number
}

func (f fields) options() (options []baton.Option) {
	count, per, _ := strings.Cut(f["rate"], "/")
	rate := fields{"count": count, "per": per}
	for key, option := range map[string]baton.Option{
		"shared": baton.Shared(), "supersede": baton.Supersede(), "preempt": baton.Preempt(),
		"limit": baton.Limit(f.number("limit")), "permits": baton.Permits(f.number("permits")),
		"priority": baton.Priority(f.number("priority")), "rate": baton.Rate(rate.number("count"), rate.span("per")),
		"timeout": baton.Timeout(f.span("timeout")), "ttl": baton.TTL(f.span("ttl")),
		"min_hold": baton.MinHold(f.span("min_hold")), "value": baton.Value(f["value"]), "owner": baton.Owner(f["owner"]),
	} {
		if _, isGiven := f[key]; isGiven {
			options = append(options, option)
		}
	}
	return options
}

func yes(answer bool, err error) (string, error) { return fmt.Sprint("yes=", answer), err }

func handle(hold baton.DetachedHold, err error) (string, error) { return "handle=" + hold.Handle, err }

func (m *made) keep(locks []*baton.Lock, err error) (string, error) {
	if err != nil {
		return "", err
	}
	m.Lock()
	defer m.Unlock()
	m.locks = locks
	return fmt.Sprintf("token=%d slots=%s", locks[0].Token(), strings.Join(locks[0].Slots(), ",")), nil
}

func (m *made) keepOne(lock *baton.Lock, err error) (string, error) {
	return m.keep([]*baton.Lock{lock}, err)
}

func useLocks(ctx context.Context, verb string, f fields, locks []*baton.Lock) (string, error) {
	lock := locks[0]
	switch verb {
	case "held":
		return yes(lock.Held(), nil)
	case "await_loss":
		<-lock.Context().Done()
		cause := map[bool]string{true: "revoked"}[lock.Revoked()] + map[bool]string{true: "preempted"}[lock.Preempted()]
		return fmt.Sprintf("cause=%s has_grace=%v", cause, lock.Grace() > 0), nil
	case "renew":
		return "", lock.Renew(ctx, f.span("ttl"))
	case "downgrade":
		return "", lock.Downgrade()
	case "upgrade":
		isUpgraded, err := lock.TryUpgrade()
		return fmt.Sprintf("yes=%v token=%d", isUpgraded, lock.Token()), err
	case "wait":
		ctx, stop := context.WithTimeout(ctx, f.span("timeout"))
		defer stop()
		err := lock.Wait(ctx, f["condition"])
		if errors.Is(err, context.DeadlineExceeded) {
			return yes(false, nil)
		}
		return fmt.Sprint("yes=true token=", lock.Token()), err
	case "notify":
		return "", lock.NotifyOne(f["condition"])
	case "detach":
		return handle(lock.Detach(f.span("ttl")))
	}
	for _, one := range locks {
		if err := one.Release(); err != nil {
			return "", err
		}
	}
	return "", nil
}

func useClient(ctx context.Context, client *baton.Client, verb string, f fields, own *made) (_ string, err error) {
	name := f["name"]
	switch verb {
	case "acquire":
		if strings.Contains(name, ",") {
			return own.keep(client.AcquireAll(ctx, strings.Split(name, ","), f.options()...))
		}
		return own.keepOne(client.Acquire(ctx, name, f.options()...))
	case "try":
		return own.keepOne(client.TryAcquire(ctx, name, f.options()...))
	case "adopt":
		return own.keepOne(client.Adopt(ctx, f["handle"]))
	case "once":
		return yes(client.Once(ctx, name, f["key"], func(*baton.Lock) error {
			return map[string]error{"true": errors.New("job_failed")}[f["fail"]]
		}))
	case "define":
		return "", client.Define(ctx, name, f.options()...)
	case "throttle":
		return "", client.Throttle(ctx, name)
	case "acquire_detached":
		return handle(client.AcquireDetached(ctx, name, f.span("ttl")))
	case "renew_detached":
		return "", client.RenewDetached(ctx, f["handle"], f.span("ttl"))
	case "release_detached":
		return "", client.ReleaseDetached(ctx, f["handle"])
	case "check":
		return yes(client.Check(ctx, name, uint64(f.number("token"))))
	case "watch":
		own.Lock()
		defer own.Unlock()
		own.watch, err = client.Watch(ctx, name)
		return "", err
	}
	count, _ := os.ReadFile(f["file"])
	return "", os.WriteFile(f["file"], []byte(strconv.Itoa(fields{"": string(count)}.number("")+1)), 0o600)
}

func obey(ctx context.Context, client *baton.Client, verb string, f fields, own, subject *made) (string, error) {
	if subject == nil {
		return useClient(ctx, client, verb, f, own)
	}
	subject.Lock()
	locks, watch := subject.locks, subject.watch
	subject.Unlock()
	switch verb {
	case "cancel":
		subject.cancel()
		return "", nil
	case "next":
		holders, err := watch.Next(ctx)
		return "values=" + append(holders, baton.Holder{})[0].Value, err
	}
	return useLocks(ctx, verb, f, locks)
}

func main() {
	client, err := baton.Connect(context.Background(), baton.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	all := map[string]*made{}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		words := strings.Fields(lines.Text())
		f := fields{}
		for _, word := range words[2:] {
			key, value, _ := strings.Cut(word, "=")
			f[key] = value
		}
		ctx, cancel := context.WithCancel(context.Background())
		all[words[0]] = &made{cancel: cancel}
		go func(own, subject *made) {
			answer, err := obey(ctx, client, words[1], f, own, subject)
			var failure *baton.Error
			switch {
			case errors.As(err, &failure):
				fmt.Println(words[0], "error", failure.Code)
			case errors.Is(err, context.Canceled):
				fmt.Println(words[0], "error", "cancelled")
			case err != nil:
				fmt.Println(words[0], "error", err)
			default:
				fmt.Println(words[0], "ok", answer)
			}
		}(all[words[0]], all[f["lock"]+f["call"]+f["watch"]])
	}
}
