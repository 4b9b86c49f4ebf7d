package input

import (
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/testenv"
)

// There are files enough for many batches of the walk, and bytes enough to go round the ring several times.
func TestManySmallFilesArriveWholeAndInOrder(t *testing.T) {
	const count = statBatch * (statsAtOnce + 2)
	random, files := rand.New(rand.NewPCG(1, 2)), testenv.Files{}
	for i := range count {
		name, repeats := fmt.Sprintf("%04d", i), 1
		if i%40 == 0 {
			repeats += random.IntN(maxBundle / 3)
		}
		files[name] = strings.Repeat(name, repeats)
	}
	listing, err := List(t.Context(), store.Folders{}, Selection{Inputs: []string{files.Write(t)}}, job.Reading{}, Surroundings{})
	if err != nil {
		t.Fatal(err)
	}
	defer listing.Close()

	seen := 0
	for split, err := range listing.Splits(Layout{Cores: 1}) {
		if err != nil {
			t.Fatal(err)
		}
		for src, err := range (fetcher{store: store.Folders{}}).sources(t.Context(), split) {
			if err != nil {
				t.Fatal(err)
			}
			name := fmt.Sprintf("%04d", seen)
			if seen++; filepath.Base(string(src.Location)) != name || readAll(t, src) != files[name] {
				t.Fatalf("%s came where %s belongs, or with other bytes", src.Location, name)
			}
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
