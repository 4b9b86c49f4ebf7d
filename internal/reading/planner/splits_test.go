package planner

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/input"
)

func listingOf(t testing.TB, reading job.Reading, files ...job.File) *Listing {
	t.Helper()
	listing, err := newListing(reading, "")
	must(t, err)
	for _, file := range files {
		must(t, listing.add(listed{File: file}))
	}
	return listing
}

func plan(t testing.TB, reading job.Reading, layout Layout, files ...job.File) (splits []job.Split) {
	t.Helper()
	listing := listingOf(t, reading, files...)
	defer listing.Close()
	for split, err := range listing.Splits(layout) {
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
		layout := rapid.SampledFrom([]Layout{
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
			if piece.Start != reached[piece.File] || piece.End <= piece.Start || input.KindOf(piece.Location, job.Reading{}).Compression != "" && !piece.Whole() {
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
		layout Layout
		files  []job.File
		want   int
	}{
		"no input":                       {Layout{}, nil, 1},
		"the user's size":                {Layout{SplitSize: 7}, many(1, "%d", 50), 8},
		"a little, on many cores":        {Layout{Cores: 8}, many(1, "%d", 1<<20), 1},
		"much, on many cores":            {Layout{Cores: 8}, many(1, "%d", 1<<30), 8},
		"a cluster's largest splits":     {Layout{}, many(1, "%d", 100<<30), 100},
		"whole rounds of the slots":      {Layout{Slots: 30}, many(1, "%d", 100<<30), 120},
		"a small fleet":                  {Layout{Slots: 2}, many(1, "%d", 2<<30), 8},
		"six slots":                      {Layout{Slots: 6}, many(1, "%d", 2<<30), 6},
		"a large fleet":                  {Layout{Slots: 30}, many(1, "%d", 2<<30), 30},
		"a large fleet and many files":   {Layout{Slots: 30}, many(1000, "s3://b/%d", 2<<20), 30},
		"a gzip file for each slot":      {Layout{Slots: 30}, append(many(29, "%d.gz", 9<<20), sized("last.gz", 12<<20)), 30},
		"a little, on a large fleet":     {Layout{Slots: 30}, many(1, "%d", 1<<20), 1},
		"no worker":                      {Layout{}, many(1, "%d", 2<<30), 16},
		"no worker, and more input":      {Layout{}, many(1, "%d", 10<<30), 32},
		"a slow tokenizer":               {Layout{Slots: 1, Counting: job.Counting{Tokenizer: "chinese"}}, many(1, "%d", 1<<30), int(1 + tokenizerCost["chinese"])},
		"a slow tokenizer, user's size":  {Layout{SplitSize: 1 << 29, Counting: job.Counting{Tokenizer: "chinese"}}, many(1, "%d", 1<<30), 2},
		"a mapper on a small file":       {Layout{Slots: 32, Counting: job.Counting{Mapper: "m"}}, many(1, "s3://b/%d", 3000), 32},
		"a mapper in one process":        {Layout{Cores: 8, Counting: job.Counting{Mapper: "m"}}, many(1, "%d", 3000), 8},
		"a mapper on one line":           {Layout{Slots: 32, Counting: job.Counting{Mapper: "m"}}, many(1, "%d", 80), 1},
		"small objects":                  {Layout{}, many(2500, "s3://b/%d", 5), 2},
		"plain files":                    {Layout{}, many(15, "%d", 1<<20), 1},
		"the same size in bzip2":         {Layout{}, many(15, "%d.bz2", 1<<20), 8},
		"one bzip2 file":                 {Layout{Slots: 30}, many(1, "%d.bz2", 100<<20), 30},
		"one zip archive":                {Layout{Cores: 4}, many(1, "%d.zip", 100<<20), 4},
		"gzip, in the user's size":       {Layout{SplitSize: 8 << 20}, many(16, "%d.gz", 1<<20), 8},
		"gzip, in a size far too little": {Layout{SplitSize: 1}, many(2, "%d.gz", 1<<30), 2},
	} {
		if got := len(plan(t, job.Reading{}, c.layout, c.files...)); got != c.want {
			t.Errorf("%s: %d splits, want %d", name, got, c.want)
		}
	}
}

func TestTooManySplitsAreRefused(t *testing.T) {
	t.Parallel()
	listing := listingOf(t, job.Reading{}, sized("a", 1<<30))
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
	splits := plan(t, job.Reading{}, Layout{Cores: 2}, files...)
	if a, b := splits[0].Bytes(), splits[1].Bytes(); max(a, b) > 110<<20 {
		t.Errorf("the splits hold %d and %d bytes", a, b)
	}
}

func TestParquetIsCutInLongPieces(t *testing.T) {
	t.Parallel()
	splits := plan(t, job.Reading{Field: "text"}, Layout{Cores: 4}, sized("a.parquet", 1<<30))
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
		layout Layout
		files  []job.File
		pieces int
	}{
		"two cores":              {Layout{Cores: 2}, []job.File{large}, 2},
		"a fleet":                {Layout{Slots: 3}, []job.File{large}, 3},
		"cores that gain little": {Layout{Cores: 64}, []job.File{large}, 5},
		"a file for each core":   {Layout{Cores: 2}, []job.File{large, measured("b.gz", 90<<20)}, 2},
		"the user's size":        {Layout{SplitSize: 1 << 20}, []job.File{large}, 1},
		"slow to decompress":     {Layout{Cores: 2}, []job.File{measured("a.xz", 100<<20)}, 1},
		"a tar archive":          {Layout{Cores: 2}, []job.File{measured("a.tgz", 100<<20)}, 2},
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
