// Package testenv gives tests real servers on loopback, proxies that break the
// way to them, and the project's own programs.
//
// A package that uses SharedMinIO or Binaries calls Main from its TestMain.
// Everything else ends with the test that started it.
package testenv

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

// startTimeout is generous, for a busy machine.
const startTimeout = time.Minute

// shared is what lasts as long as the test binary.
var shared struct {
	sync.Mutex
	inMain   bool
	cleanups []func()
}

// Main runs a package's tests, and then stops what they shared. The test binary
// exits with the tests' status once TestMain returns.
func Main(m *testing.M) {
	shared.inMain = true
	m.Run()
	shared.Lock()
	defer shared.Unlock()
	for _, cleanup := range slices.Backward(shared.cleanups) {
		cleanup()
	}
}

func afterAllTests(cleanup func()) {
	shared.Lock()
	defer shared.Unlock()
	shared.cleanups = append(shared.cleanups, cleanup)
}

// sharedFolder makes a folder that lasts until Main ends.
func sharedFolder(t testing.TB) string {
	t.Helper()
	if !shared.inMain {
		t.Fatal("this package's TestMain must call testenv.Main")
	}
	folder, err := os.MkdirTemp("", "wordmill-test-") //nolint:usetesting // It outlives t.
	must(t, err)
	afterAllTests(func() { _ = os.RemoveAll(folder) })
	return folder
}

// Skip skips a test for want of something on this machine, or fails it under
// CI=true. Since go test hides skips, the reason is also added to the file that
// WORDMILL_TEST_SKIPS names, which make prints.
func Skip(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("cannot skip under CI=true: %s", reason)
	}
	if path := os.Getenv("WORDMILL_TEST_SKIPS"); path != "" {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
		must(t, err)
		defer file.Close()
		_, err = fmt.Fprintln(file, "SKIPPED:", reason)
		must(t, err)
	}
	t.Skip(reason)
}

// SoakOnly leaves a test to the long round. That is a choice, so it is no skip to report.
func SoakOnly(t testing.TB) {
	t.Helper()
	if os.Getenv("WORDMILL_SOAK") != "1" {
		t.Skip("make soak runs it")
	}
}

// RunTogether runs subtests that mostly wait, so many at once, which -parallel would not allow.
func RunTogether(t *testing.T, atOnce int, subtests iter.Seq2[string, func(*testing.T)]) {
	t.Helper()
	var group errgroup.Group
	group.SetLimit(atOnce)
	for name, subtest := range subtests {
		group.Go(func() error {
			t.Run(name, subtest)
			return nil
		})
	}
	_ = group.Wait()
}

var portsGiven sync.Map

// FreeAddress returns a loopback host:port on which nothing listens. The port
// lies below those that the system hands out, so no client takes it while its
// server restarts.
func FreeAddress(t testing.TB) string {
	t.Helper()
	for range 100 {
		address := "127.0.0.1:" + strconv.Itoa(12000+rand.N(20000))
		if _, given := portsGiven.LoadOrStore(address, true); given {
			continue
		}
		if listener, err := net.Listen("tcp", address); err == nil {
			must(t, listener.Close())
			return address
		}
	}
	t.Fatal("found no free port on loopback")
	return ""
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
