// It compares the gateway with etcd's JSON lock API. Each client takes and releases a name of its own.
package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"sort"
	"sync"
	"sync/atomic"
	"time"
)

const clients = 32

type object map[string]any

var keptAlive = http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}

func post(url string, body object) (answer object) {
	text, _ := json.Marshal(body)
	response, err := keptAlive.Post(url, "application/json", bytes.NewReader(text))
	if err != nil {
		log.Fatal(err)
	}
	defer response.Body.Close()
	text, err = io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK || json.Unmarshal(text, &answer) != nil {
		log.Fatal(url, ": ", string(text), err)
	}
	return answer
}

// A system gives one client's cycle.
type system func(name string) func()

func gatewayAt(url string) system {
	return func(name string) func() {
		return func() {
			hold := post(url+"/v1/acquire", object{"name": name, "timeout": "1m"})
			post(url+"/v1/release", object{"handle": hold["handle"]})
		}
	}
}

// One lease serves all of a client's locks, which is etcd's cheapest way.
func etcdAt(url string) system {
	return func(name string) func() {
		lease := post(url+"/v3/lease/grant", object{"TTL": 600})["ID"]
		return func() {
			hold := post(url+"/v3/lock/lock", object{"name": []byte(name), "lease": lease})
			post(url+"/v3/lock/unlock", object{"key": hold["key"]})
		}
	}
}

func rateOf(subject system, span time.Duration) float64 {
	var cycles []func()
	for client := 0; client < clients; client++ {
		cycles = append(cycles, subject(fmt.Sprint("bench/", client)))
	}
	var count atomic.Int64
	var all sync.WaitGroup
	start := time.Now()
	for _, cycle := range cycles {
		all.Add(1)
		go func(cycle func()) {
			defer all.Done()
			for ; time.Since(start) < span; count.Add(1) {
				cycle()
			}
		}(cycle)
	}
	all.Wait()
	return float64(count.Load()) / time.Since(start).Seconds()
}

func main() {
	gateway := flag.String("gateway", "", "its URL")
	etcd := flag.String("etcd", "", "its URL")
	span := flag.Duration("time", time.Second, "of each round")
	rounds := flag.Int("rounds", 3, "of which it reports the median")
	flag.Parse()
	var ours, theirs []float64
	for round := 0; round < *rounds; round++ {
		ours = append(ours, rateOf(gatewayAt(*gateway), *span))
		theirs = append(theirs, rateOf(etcdAt(*etcd), *span))
	}
	sort.Float64s(ours)
	sort.Float64s(theirs)
	baton, peer := ours[*rounds/2], theirs[*rounds/2]
	fmt.Printf("HTTP, %d clients: %.0f/s, etcd %.0f/s, %.2fx\n", clients, baton, peer, baton/peer)
}
