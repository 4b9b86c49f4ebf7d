package destination

import (
	"maps"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/result"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestReserveFindsOutWhetherTheStoreObeysConditions(t *testing.T) {
	t.Parallel()
	for name, k := range kinds {
		j := newPlace(t, k).newJob(false)
		check(t, j.reserve())
		if j.spec.Unconditional != (k.store != nil) {
			t.Errorf("%s: Unconditional is %v", name, j.spec.Unconditional)
		}
		j.visible().MustEqual(t, nil)
		j.release()
	}
}

// Without a lock, the second job would replace the parts that the first has just checked.
func TestEmbeddedJobsThatOverwriteOneOutAreKeptApart(t *testing.T) {
	t.Parallel()
	reached, hold := make(chan struct{}), make(chan struct{})
	reach := sync.OnceFunc(func() { close(reached) })
	p := newPlace(t, kind{outOnS3: true, embedded: true, store: func(_ *testenv.MinIO, r *http.Request) testenv.Fault {
		if !completes(r, result.SuccessName) {
			return testenv.Fault{}
		}
		reach()
		return testenv.Fault{Hold: hold}
	}})
	p.put(earlier)
	first, second := p.newJob(true).prepared(), p.newJob(true).prepared()
	firstErr := make(chan error)
	go func() { firstErr <- first.end(first.publish()) }()
	<-reached
	wantError(t, second.end(second.publish()), store.ErrTaken)
	close(hold)
	check(t, <-firstErr)
	p.wantOnly(first.result)
}

func TestOverwriteRemovesTheLockOfADeadJob(t *testing.T) {
	t.Parallel()
	p := newPlace(t, kind{outOnS3: true, embedded: true, store: (*testenv.MinIO).IgnoreConditions})
	p.put(testenv.Files{lockName(job.NewID()): "", "part-r-00000": "half of a result"})
	wantError(t, p.newJob(false).destination().Check(t.Context()), ErrRefused)
	j := p.newJob(true).prepared()
	check(t, j.end(j.publish()))
	p.wantOnly(j.result)
}

func TestAConflictIsAnsweredWithANewUploadButNotForEver(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"part-r-00001", result.SuccessName} {
		for _, conflicts := range []int{maxRewrites, maxRewrites + 1} {
			uploads := map[string]bool{}
			p := newPlace(t, kind{outOnS3: true, store: func(_ *testenv.MinIO, r *http.Request) testenv.Fault {
				// Amazon never completes an upload that has met a conflict.
				if upload := r.URL.Query().Get("uploadId"); completes(r, name) && (uploads[upload] || len(uploads) < conflicts) {
					uploads[upload] = true
					return testenv.Fault{Status: http.StatusConflict, Code: "ConditionalRequestConflict"}
				}
				return testenv.Fault{}
			}})
			j := p.newJob(false).prepared()
			err, want := j.end(j.publish()), maps.Clone(j.result)
			if conflicts > maxRewrites {
				if err == nil || !strings.Contains(err.Error(), name) {
					t.Errorf("endless conflicts over %s gave %v", name, err)
				}
				delete(want, name)
				delete(want, result.SuccessName)
			} else {
				check(t, err)
			}
			p.wantOnly(want)
		}
	}
}
