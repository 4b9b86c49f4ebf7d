//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

func TestAMergePhaseSavesRequests(t *testing.T) {
	t.Parallel()
	const maps, reducers, splitSize = 70, 24, 500
	c := newCluster(t)
	var reads atomic.Int64
	proxy := testenv.StartHTTPProxy(t, c.minio.Endpoint, func(r *http.Request) testenv.Fault {
		if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/runs/") {
			reads.Add(1)
		}
		return testenv.Fault{}
	})
	c.with(c.minio.EnvVia(proxy.URL)...).withWorkers()
	text := testenv.Prose(1, maps*splitSize)[:maps*splitSize]
	args := []string{fmt.Sprint("--split-size=", splitSize), fmt.Sprint("--reducers=", reducers), c.put("in", testenv.Files{"text": text}), c.s3("out")}

	planned := c.submit(append(args, "--dry-run")...)
	if said := planned.Succeed() + planned.Stderr.String(); !strings.Contains(said, "70 map, 9 merge, 24 reduce") {
		t.Errorf("--dry-run said %q", said)
	}
	s := c.summary(c.submit(append(args, "--json")...))
	c.get("out").MustBeResult(t, testenv.CountWords(text).Output(reducers))
	// A run is read in two requests: its table of contents, and then all of its sections. The
	// margin is for a backup task on a busy machine. Without the merge phase, there are 1,680 reads.
	if most := (2*maps + s.MergeTasks*reducers) * 3 / 2; s.MergeTasks != 9 || reads.Load() > int64(most) {
		t.Errorf("%d merge tasks and the reducers read runs %d times, want at most %d", s.MergeTasks, reads.Load(), most)
	}
	c.awaitClean("out")
}

func TestEverySlotGetsWork(t *testing.T) {
	t.Parallel()
	mappers := t.TempDir()
	must(t, os.WriteFile(filepath.Join(mappers, "lines"), []byte("#!/bin/sh\nexec cat\n"), 0o755))
	c := newCluster(t)
	c.start("reduceworker").Await("worker ready")
	c.start("mapworker", "--concurrency=5", "--memory=1GiB", "--mapper-dir", mappers).Await("worker ready")
	const lines = 1000
	in := c.put("in", testenv.Files{"text": strings.Repeat("line\n", lines)})
	// On a busy machine the worker may miss a roll call, and the job is then planned as if there were no worker.
	testenv.Eventually(t, "a job has a task for each slot", func() bool {
		s := c.summary(c.submit("--json", "--overwrite", "--mapper=lines", in, c.s3("out")))
		c.get("out").MustBeResult(t, testenv.Tally{"line": lines}.Output(1))
		return s.MapTasks == 5
	})
}
