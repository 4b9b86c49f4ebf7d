package input

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

// The files hold enough bytes to go round the ring buffer several times.
func TestManySmallFilesArriveWholeAndInOrder(t *testing.T) {
	const count = 2500
	random, files := rand.New(rand.NewPCG(1, 2)), testenv.Files{}
	for i := range count {
		name, repeats := fmt.Sprintf("%04d", i), 1
		if i%40 == 0 {
			repeats += random.IntN(maxPrefetch / 3)
		}
		files[name] = strings.Repeat(name, repeats)
	}
	seen := 0
	for src, err := range (fetcher{store: memoryStore{files: files}}).sources(t.Context(), trial{files: files}.splits(t)[0]) {
		must(t, err)
		name := fmt.Sprintf("%04d", seen)
		if seen++; string(src.Location) != name || readAll(t, src) != files[name] {
			t.Fatalf("%s came where %s belongs, or with other bytes", src.Location, name)
		}
	}
	if seen != count {
		t.Fatalf("got %d files, want %d", seen, count)
	}
}

func readAll(t *testing.T, src source) string {
	reader, err := src.open(0, src.Size)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	data, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// brokenStore panics when any file is read past an offset.
type brokenStore struct {
	memoryStore
	after int64
}

func (s brokenStore) Open(ctx context.Context, at job.Location, version string, offset, length int64) (io.ReadCloser, error) {
	start, err := s.memoryStore.Open(ctx, at, version, offset, min(length, s.after))
	return io.NopCloser(io.MultiReader(start, s)), err
}

func (brokenStore) Read([]byte) (int, error) { panic("a bug") }

func TestAPanicOnAnotherGoroutineIsAnError(t *testing.T) {
	t.Parallel()
	// The small file is fetched on another goroutine, and the large one is decompressed on one.
	for name, content := range map[string]string{"small": "a b c", "large.gz": gzipped(t, testenv.Prose(1, 4*maxPrefetch))} {
		if name != "small" && len(content) <= maxPrefetch {
			t.Fatalf("%s is only %d bytes long", name, len(content))
		}
		files := testenv.Files{name: content}
		reader := Reader{Store: brokenStore{memoryStore{files: files}, int64(len(content) / 2)}, Memory: 64 << 20, Progress: new(atomic.Int64)}
		_, err := reader.Read(t.Context(), trial{files: files}.splits(t)[0], Consumer{Text: new(recordingScanner)})
		wantError(t, err, "panic", "a bug")
	}
}
