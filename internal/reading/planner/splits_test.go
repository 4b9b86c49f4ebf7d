package planner

import (
	"fmt"
	"path"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/compressed"
	"github.com/wordmill/wordmill/internal/reading/format"
)

// setting is all that decides a job's splits besides its files. With Cores, the job is embedded.
type setting struct {
	SplitSize    int64
	Slots, Cores int
	Counting     job.Counting
}

func (s setting) layout() Layout { return Layout{SplitSize: s.SplitSize, Slots: s.Slots} }

func listingOf(t testing.TB, reading job.Reading, s setting, files ...job.File) *Listing {
	t.Helper()
	spec := job.Spec{Reading: reading, Counting: s.Counting, Embedded: s.Cores > 0}
	listing := &Listing{spec: spec, identifier: format.NewIdentifier(spec), cores: s.Cores}
	must(t, listing.startSpool())
	for _, file := range files {
		must(t, listing.add(listed{File: file}))
	}
	return listing
}

func plan(t testing.TB, reading job.Reading, layout setting, files ...job.File) (splits []job.Split) {
	t.Helper()
	listing := listingOf(t, reading, layout, files...)
	defer listing.Close()
	for split, err := range listing.Splits(layout.layout()) {
		must(t, err)
		splits = append(splits, split)
	}
	return splits
}

func sized(name string, size int64) job.File {
	return job.File{Location: job.Location(name), Size: size}
}

func many(count int, name string, size int64) (files []job.File) {
	for i := range count {
		files = append(files, sized(fmt.Sprintf(name, i), size))
	}
	return files
}

func TestAnyPlanHoldsEachByteOnce(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(r *rapid.T) {
		scale := rapid.SampledFrom([]int64{1, 1 << 10, 1 << 24}).Draw(r, "scale")
		var files []job.File
		for i, size := range rapid.SliceOfN(rapid.Int64Range(0, 100*scale), 0, 12).Draw(r, "sizes") {
			suffix := rapid.SampledFrom([]string{".txt", ".gz", ".parquet", ".jsonl.xz"}).Draw(r, "suffix")
			files = append(files, sized(fmt.Sprint(i, suffix), size))
		}
		layout := rapid.SampledFrom([]setting{
			{}, {Slots: 7}, {Slots: 7, Counting: job.Counting{Mapper: "m"}}, {Cores: 3, Counting: job.Counting{Mapper: "m"}},
			{Cores: 1}, {Cores: 5}, {SplitSize: scale}, {SplitSize: 70 * scale},
		}).Draw(r, "layout")
		splits := plan(t, job.Reading{}, layout, files...)
		if len(splits) == 0 || layout.Cores > 0 && len(splits) > layout.Cores {
			r.Fatalf("%d splits", len(splits))
		}

		pieces := slices.Concat(splits...)
		slices.SortFunc(pieces, func(a, b job.Piece) int { return int(a.Start - b.Start) })
		reached := map[job.File]int64{}
		for _, piece := range pieces {
			if piece.Start != reached[piece.File] || piece.End <= piece.Start || compressed.BySuffix(path.Ext(string(piece.Location))) != "" && !piece.Whole() {
				r.Fatalf("%+v follows offset %d", piece, reached[piece.File])
			}
			reached[piece.File] = piece.End
		}
		for _, file := range files {
			if reached[file] != file.Size {
				r.Fatalf("%+v is read up to %d", file, reached[file])
			}
		}
	})
}

func TestHowManySplits(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		layout setting
		files  []job.File
		want   int
	}{
		"no input":                       {setting{}, nil, 1},
		"the user's size":                {setting{SplitSize: 7}, many(1, "%d", 50), 8},
		"a little, on many cores":        {setting{Cores: 8}, many(1, "%d", 1<<20), 1},
		"much, on many cores":            {setting{Cores: 8}, many(1, "%d", 1<<30), 8},
		"a cluster's largest splits":     {setting{}, many(1, "%d", 100<<30), 100},
		"whole rounds of the slots":      {setting{Slots: 30}, many(1, "%d", 100<<30), 120},
		"a small fleet":                  {setting{Slots: 2}, many(1, "%d", 2<<30), 8},
		"six slots":                      {setting{Slots: 6}, many(1, "%d", 2<<30), 6},
		"a large fleet":                  {setting{Slots: 30}, many(1, "%d", 2<<30), 30},
		"a large fleet and many files":   {setting{Slots: 30}, many(1000, "s3://b/%d", 2<<20), 30},
		"a gzip file for each slot":      {setting{Slots: 30}, append(many(29, "%d.gz", 9<<20), sized("last.gz", 12<<20)), 30},
		"a little, on a large fleet":     {setting{Slots: 30}, many(1, "%d", 1<<20), 1},
		"no worker":                      {setting{}, many(1, "%d", 2<<30), 16},
		"no worker, and more input":      {setting{}, many(1, "%d", 10<<30), 32},
		"a slow tokenizer":               {setting{Slots: 1, Counting: job.Counting{Tokenizer: "chinese"}}, many(1, "%d", 1<<30), 36},
		"a slow tokenizer, user's size":  {setting{SplitSize: 1 << 29, Counting: job.Counting{Tokenizer: "chinese"}}, many(1, "%d", 1<<30), 2},
		"a mapper on a small file":       {setting{Slots: 32, Counting: job.Counting{Mapper: "m"}}, many(1, "s3://b/%d", 3000), 32},
		"a mapper in one process":        {setting{Cores: 8, Counting: job.Counting{Mapper: "m"}}, many(1, "%d", 3000), 8},
		"a mapper on one line":           {setting{Slots: 32, Counting: job.Counting{Mapper: "m"}}, many(1, "%d", 80), 1},
		"small objects":                  {setting{}, many(2500, "s3://b/%d", 5), 2},
		"plain files":                    {setting{}, many(15, "%d", 1<<20), 1},
		"the same size in bzip2":         {setting{}, many(15, "%d.bz2", 1<<20), 8},
		"one bzip2 file":                 {setting{Slots: 30}, many(1, "%d.bz2", 100<<20), 30},
		"one zip archive":                {setting{Cores: 4}, many(1, "%d.zip", 100<<20), 4},
		"gzip, in the user's size":       {setting{SplitSize: 8 << 20}, many(16, "%d.gz", 1<<20), 8},
		"gzip, in a size far too little": {setting{SplitSize: 1}, many(2, "%d.gz", 1<<30), 2},
	} {
		if got := len(plan(t, job.Reading{}, c.layout, c.files...)); got != c.want {
			t.Errorf("%s: %d splits, want %d", name, got, c.want)
		}
	}
}

func TestTooManySplitsAreRefused(t *testing.T) {
	t.Parallel()
	listing := listingOf(t, job.Reading{}, setting{}, sized("a", 1<<30))
	defer listing.Close()
	var first error
	for _, first = range listing.Splits(Layout{SplitSize: 1}) {
		break
	}
	wantError(t, first, "--split-size")
}

func TestALargeCompressedFileGetsACoreToItself(t *testing.T) {
	t.Parallel()
	files := append(many(100, "%d.gz", 1<<20), sized("last.gz", 100<<20))
	splits := plan(t, job.Reading{}, setting{Cores: 2}, files...)
	if a, b := splits[0].Bytes(), splits[1].Bytes(); max(a, b) > 110<<20 {
		t.Errorf("the splits hold %d and %d bytes", a, b)
	}
}

func TestParquetIsCutInLongPieces(t *testing.T) {
	t.Parallel()
	splits := plan(t, job.Reading{Field: "text"}, setting{Cores: 4}, sized("a.parquet", 1<<30))
	for _, split := range splits {
		if len(splits) != 4 || len(split) != 1 || split.Bytes() < 255<<20 {
			t.Fatalf("got %+v, want four quarters", splits)
		}
	}
}

func TestOnlyAStreamThatWouldFinishLateIsShared(t *testing.T) {
	t.Parallel()
	measured := func(name string, size int64) job.File {
		file := sized(name, size)
		file.TextSize = 4 * size
		return file
	}
	large := measured("a.gz", 100<<20)
	for name, c := range map[string]struct {
		layout setting
		files  []job.File
		pieces int
	}{
		"two cores":              {setting{Cores: 2}, []job.File{large}, 2},
		"a fleet":                {setting{Slots: 3}, []job.File{large}, 3},
		"cores that gain little": {setting{Cores: 64}, []job.File{large}, 5},
		"a file for each core":   {setting{Cores: 2}, []job.File{large, measured("b.gz", 90<<20)}, 2},
		"the user's size":        {setting{SplitSize: 1 << 20}, []job.File{large}, 1},
		"slow to decompress":     {setting{Cores: 2}, []job.File{measured("a.xz", 100<<20)}, 1},
		"a tar archive":          {setting{Cores: 2}, []job.File{measured("a.tgz", 100<<20)}, 2},
	} {
		splits := plan(t, job.Reading{}, c.layout, c.files...)
		pieces, covered := slices.Concat(splits...), int64(0)
		for i, piece := range pieces {
			if i > 0 && piece.File == pieces[i-1].File && (piece.Start != pieces[i-1].End || splits[i].Bytes() >= splits[i-1].Bytes()) {
				t.Errorf("%s: %+v does not follow %+v as a shorter piece", name, piece, pieces[i-1])
			}
			if covered += piece.End - piece.Start; piece.Start == 0 {
				covered -= piece.Size
			}
		}
		if len(splits) != c.pieces || len(pieces) != c.pieces || covered != 0 {
			t.Errorf("%s: got %+v, want %d pieces", name, splits, c.pieces)
		}
	}
}
