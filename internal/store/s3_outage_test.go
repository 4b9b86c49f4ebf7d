package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

// proxiedS3 is sharedS3 by way of a proxy.
func proxiedS3(t *testing.T, rule testenv.Rule) (S3Config, job.Location, *testenv.HTTPProxy) {
	t.Helper()
	config, root := sharedS3(t)
	proxy := testenv.StartHTTPProxy(t, config.Endpoint, rule)
	config.Endpoint = proxy.URL
	return config, root, proxy
}

// firstTry gives a fault to each different request, the first time that it is made.
func firstTry(fault testenv.Fault) testenv.Rule {
	seen := map[string]bool{}
	return func(request *http.Request) testenv.Fault {
		name := request.Method + request.URL.String()
		if seen[name] {
			return testenv.Fault{}
		}
		seen[name] = true
		return fault
	}
}

func always(fault testenv.Fault) testenv.Rule {
	return func(*http.Request) testenv.Fault { return fault }
}

func TestEveryCallOutlastsAFault(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]testenv.Fault{
		"500":        {Status: http.StatusInternalServerError},
		"503":        {Status: http.StatusServiceUnavailable},
		"429":        {Status: http.StatusTooManyRequests},
		"lost reply": {DropReply: true},
		"cut":        {Cut: true, After: 60},
		"stall":      {Stall: true, After: 60},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config, root, _ := proxiedS3(t, firstTry(fault))
			var reports []error
			config.OnOutage = func(err error) { reports = append(reports, err) }
			config.Region = "" // The request for the region must be repeated too.
			if fault.Stall {
				config.StallTimeout = 400 * time.Millisecond
			}
			s, data := newS3(t, config), noise(100_000)

			check(t, s.MakeBucket(t.Context(), root.Join("scratch")))
			check(t, s.Put(t.Context(), root.Join("put"), data))
			wantContent(t, s, root.Join("put"), data)
			check(t, s.Publish(t.Context(), stage(t, s, root.Join("part"), data)))
			wantContent(t, s, root.Join("part"), data)
			wantNames(t, s, root, "part", "put")
			orphans, err := s.Staged(t.Context(), root.Join("part"))
			check(t, err)
			for _, handle := range orphans {
				check(t, s.Discard(t.Context(), handle))
			}
			wantStaged(t, s, root.Join("part"), 0)
			check(t, s.DeleteFolder(t.Context(), root))
			wantNames(t, s, root)

			if len(reports) < 2 || reports[0] == nil || reports[len(reports)-1] != nil {
				t.Errorf("OnOutage heard %v, want failures and then nil", reports)
			}
		})
	}
}

func TestReadResumesOnlyTheSameVersion(t *testing.T) {
	t.Parallel()
	var requests atomic.Int64
	config, root, proxy := proxiedS3(t, nil)
	direct, _ := sharedS3(t)
	s, writer, at, data := newS3(t, config), newS3(t, direct), root.Join("file"), noise(100_000)
	check(t, writer.Put(t.Context(), at, data))
	proxy.SetRule(func(*http.Request) testenv.Fault {
		requests.Add(1)
		return testenv.Fault{Cut: true, After: 30_000}
	})

	got, err := readRange(t.Context(), s, at, "", 5, 99_990)
	if err != nil || !bytes.Equal(got, data[5:99_995]) || requests.Load() != 4 {
		t.Fatalf("read %d bytes in %d requests, with the error %v", len(got), requests.Load(), err)
	}

	reader, err := s.Open(t.Context(), at, "", 0, 100_000)
	check(t, err)
	defer reader.Close()
	_, err = io.ReadFull(reader, make([]byte, 30_000))
	check(t, err)
	check(t, writer.Put(t.Context(), at, make([]byte, 100_000)))
	_, err = io.ReadAll(reader)
	wantError(t, err, ErrChanged, string(at))
}

func TestASlowCallerIsNoStall(t *testing.T) {
	t.Parallel()
	var gets atomic.Int64
	config, root, proxy := proxiedS3(t, nil)
	check(t, newS3(t, config).Put(t.Context(), root.Join("file"), noise(1<<20)))
	config.StallTimeout = time.Second
	reader, err := newS3(t, config).Open(t.Context(), root.Join("file"), "", 0, 1<<20)
	check(t, err)
	defer reader.Close()
	proxy.SetRule(func(*http.Request) testenv.Fault { gets.Add(1); return testenv.Fault{} })

	time.Sleep(config.StallTimeout + 100*time.Millisecond)
	if got, err := io.ReadAll(reader); err != nil || len(got) != 1<<20 || gets.Load() != 0 {
		t.Fatalf("read %d bytes after %d more requests, with the error %v", len(got), gets.Load(), err)
	}
}

func TestLongListingResumes(t *testing.T) {
	t.Parallel()
	config, root, proxy := proxiedS3(t, nil)
	s, names := newS3(t, config), make([]string, pageSize+2)
	var puts errgroup.Group
	puts.SetLimit(8)
	for i := range names {
		names[i] = fmt.Sprintf("%04d +%%", i)
		puts.Go(func() error { return s.Put(t.Context(), root.Join(names[i]), nil) })
	}
	check(t, puts.Wait())
	proxy.SetRule(firstTry(testenv.Fault{Cut: true, After: 300}))
	wantNames(t, s, root, names...)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	for _, last = range s.List(ctx, root) {
		cancel()
	}
	wantError(t, last, context.Canceled)

	check(t, s.DeleteFolder(t.Context(), root))
	wantNames(t, s, root)
}

func TestServerRestartIsWaitedOut(t *testing.T) {
	t.Parallel()
	server := testenv.StartMinIO(t)
	config, at := configFor(server), job.S3Location(server.Bucket(t), "part")
	handle := stage(t, newS3(t, config), at, []byte("staged before the crash"))
	server.Kill()

	down := make(chan struct{})
	noticed := sync.OnceFunc(func() { close(down) })
	config.OnOutage = func(error) { noticed() }
	s := newS3(t, config)
	published := make(chan error, 1)
	go func() { published <- s.Publish(t.Context(), handle) }()
	<-down
	server.Restart(t)
	check(t, <-published)
	wantContent(t, s, at, []byte("staged before the crash"))
}

func TestPatienceEndsWithTheContext(t *testing.T) {
	t.Parallel()
	config, root, _ := proxiedS3(t, always(testenv.Fault{Status: http.StatusServiceUnavailable}))
	ctx, cancel := context.WithCancel(t.Context())
	config.OnOutage = func(error) { cancel() }
	wantError(t, newS3(t, config).Put(ctx, root.Join("file"), nil), context.Canceled, string(root))
}

func TestWrongAddressFailsUnlessThereIsADeadline(t *testing.T) {
	t.Parallel()
	for _, endpoint := range []string{"http://" + testenv.FreeAddress(t), "http://" + testenv.StartNATS(t).Address} {
		s := newS3(t, S3Config{Endpoint: endpoint, Patience: time.Nanosecond, EnvPrefix: "WORDMILL_SCRATCH_"})
		wantError(t, s.MakeBucket(t.Context(), "s3://bucket"), ErrUnreachable, endpoint, "WORDMILL_SCRATCH_ENDPOINT_URL")

		tooLate := errors.New("too late")
		ctx, cancel := context.WithTimeoutCause(t.Context(), 200*time.Millisecond, tooLate)
		wantError(t, s.MakeBucket(ctx, "s3://bucket"), tooLate, endpoint)
		cancel()
	}
}

func TestBusyStoreIsWaitedForFromTheStart(t *testing.T) {
	t.Parallel()
	for _, fault := range []testenv.Fault{{Status: http.StatusServiceUnavailable}, {Stall: true}} {
		// After the first try the store even hangs up, as one that restarts would.
		faults := []testenv.Fault{fault, {Cut: true}, {Cut: true}}
		config, root, _ := proxiedS3(t, func(*http.Request) (next testenv.Fault) {
			if len(faults) > 0 {
				next, faults = faults[0], faults[1:]
			}
			return next
		})
		config.Patience, config.StallTimeout = time.Nanosecond, 500*time.Millisecond
		check(t, newS3(t, config).MakeBucket(t.Context(), root))
	}
}

func TestASlowFirstAnswerIsReportedWithoutAnotherTry(t *testing.T) {
	t.Parallel()
	reported, requests := make(chan struct{}), atomic.Int64{}
	config, root, _ := proxiedS3(t, func(*http.Request) testenv.Fault {
		requests.Add(1)
		return testenv.Fault{Hold: reported}
	})
	var reports []error
	config.OnOutage = func(err error) {
		if reports = append(reports, err); len(reports) == 1 {
			close(reported)
		}
	}
	check(t, newS3(t, config).MakeBucket(t.Context(), root))
	if wantError(t, reports[0], nil, "has not answered"); reports[len(reports)-1] != nil || requests.Load() != 1 {
		t.Errorf("%d requests gave the reports %v", requests.Load(), reports)
	}
}

func TestWithoutWaitingGivesUpOnAnyOutage(t *testing.T) {
	t.Parallel()
	config, root, proxy := proxiedS3(t, nil)
	s := newS3(t, config)
	check(t, s.Put(t.Context(), root.Join("file"), nil))
	proxy.SetRule(always(testenv.Fault{Status: http.StatusServiceUnavailable}))
	wantError(t, s.DeleteFolder(WithoutWaiting(t.Context()), root), ErrUnreachable, "503")
}

func TestFullDiskIsFinal(t *testing.T) {
	t.Parallel()
	config, root, proxy := proxiedS3(t, nil)
	s := newS3(t, config)
	upload, err := s.Stage(t.Context(), root.Join("part"))
	check(t, err)
	defer upload.Abort()
	proxy.SetRule(firstTry(testenv.Fault{Status: http.StatusInsufficientStorage}))

	wantError(t, s.Put(t.Context(), root.Join("file"), nil), nil, string(root.Join("file")), "Insufficient Storage")
	_, err = upload.Finish()
	wantError(t, err, nil, string(root.Join("part")), "Insufficient Storage")
}

func TestCancelledWriteEndsBeforeItsCallDoes(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	config, root, _ := proxiedS3(t, func(*http.Request) testenv.Fault {
		cancel()
		return testenv.Fault{Delay: 20 * time.Millisecond}
	})
	s := newS3(t, config)
	upload, err := s.Stage(ctx, root.Join("part"))
	check(t, err)
	upload.Abort()
	wantStaged(t, s, root.Join("part"), 0)
}
