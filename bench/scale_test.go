//go:build unix

package bench

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/testenv"
)

// BenchmarkSpeedElasticity lets two cores stand for many, with a mapper that sleeps for each line.
func BenchmarkSpeedElasticity(b *testing.B) {
	const lines, slotsOfAWorker = 128, 2
	mappers := b.TempDir()
	script := "#!/bin/sh\nwhile read -r line; do sleep 0.5; echo \"$line\"; done\n"
	must(b, os.WriteFile(filepath.Join(mappers, "slow"), []byte(script), 0o755))
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "line %03d of the text that the slow mapper reads\n", i%50)
	}
	file := filepath.Join(testenv.Files{"text": text.String()}.Write(b), "text")

	var fleets []contender
	for _, slots := range []int{2, 32} {
		c := newCluster(b)
		c.startWorker("reduceworker")
		for range slots / slotsOfAWorker {
			c.startWorker("mapworker", "--concurrency", strconv.Itoa(slotsOfAWorker), smallMemory, "--mapper-dir", mappers)
		}
		fleet := c.job(fmt.Sprint(slots, " slots"), "--mapper=slow", c.upload(file))
		fleet.slow = slots == 2
		fleets = append(fleets, fleet)
	}
	race(b, "A mapper that sleeps for 64 s in all", fleets...)
}

// BenchmarkLimitsRequests counts what a job with many tasks of both kinds asks of the store.
func BenchmarkLimitsRequests(b *testing.B) {
	const maps, reducers, splitSize = 1000, 256, 8000
	c := newCluster(b)
	text := testenv.Prose(1, maps*splitSize)[:maps*splitSize]
	in := c.upload(filepath.Join(testenv.Files{"text": text}.Write(b), "text"))
	var gets, others atomic.Int64
	proxy := testenv.StartHTTPProxy(b, c.minio.Endpoint, func(r *http.Request) testenv.Fault {
		if r.Method == http.MethodGet {
			gets.Add(1)
		} else {
			others.Add(1)
		}
		return testenv.Fault{}
	})
	c.env = append(c.env, c.minio.EnvVia(proxy.URL)...)
	c.startWorkers(smallMemory)
	before := c.natsMessages()
	use, got := c.job("", "--reducers", strconv.Itoa(reducers), "--split-size", strconv.Itoa(splitSize), in).run(b)
	if got != digestOutput(b, testenv.CountWords(text).Output(reducers).Write(b)) {
		b.Error("the output is wrong")
	}
	fmt.Printf("\n%d map tasks and %d reducers: %.1f s, %d GETs, %d other requests, %d NATS messages\n",
		maps, reducers, use.wall.Seconds(), gets.Load(), others.Load(), c.natsMessages()-before)
	c.stopWorkers()
}

// BenchmarkSpeedSmallJob counts the requests of four lines from S3 to S3, and times them with a store that is near or far.
func BenchmarkSpeedSmallJob(b *testing.B) {
	in, err := filepath.Abs("../examples/text/mill.txt")
	must(b, err)
	fmt.Print("\n| Delay of the store | Time | Requests to the store, until submit exits | In all | Messages to NATS, in all |\n|--:|--:|--:|--:|--:|\n")
	for _, delay := range []time.Duration{0, 100 * time.Millisecond} {
		c := newCluster(b)
		var requests atomic.Int64
		proxy := testenv.StartHTTPProxy(b, c.minio.Endpoint, func(*http.Request) testenv.Fault {
			requests.Add(1)
			return testenv.Fault{Delay: delay}
		})
		c.env = append(c.env, c.minio.EnvVia(proxy.URL)...)
		small := c.startWorkers().job("", c.upload(in))
		took := measure(b, "Four lines", small)[0].wall

		// The workers clean up after submit has exited.
		settle := func() { time.Sleep(500*time.Millisecond + 10*delay) }
		settle()
		requests.Store(0)
		before := c.natsMessages()
		small.time(b, small.command(""))
		untilExit := requests.Load()
		settle()
		fmt.Printf("| %v | %.2f s | %d | %d | %d |\n", delay, took.Seconds(), untilExit, requests.Load(), c.natsMessages()-before)
	}
	b.ReportMetric(0, "ns/op")
}
