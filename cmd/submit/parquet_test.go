package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

// groupedRecords has groups and words that a careless writer or reader would change.
var groupedRecords = `{"g":"a\tb\n\\","t":"x x null \"q 词"}` + "\n" + `{"t":"x NaN"}` + "\n" +
	`{"g":"z","t":"y y y x ` + strings.Repeat("long", 50_000) + `"}` + "\n"

func TestAParquetResultSumsAsItsTextWould(t *testing.T) {
	t.Parallel()
	in := fileOf(t, groupedRecords)
	for _, c := range []struct{ count, sum string }{
		{"--reducers=9", "--lowercase"},
		{"--top=3 --compress=gzip", "--split-size=100"},
		{"--min-count=2 --compress=none", "--sort=count"},
		{"--by=g --reducers=2 --compress=zstd", "--by=group"},
		{"--by=g --top=1", "--format=jsonl"},
	} {
		t.Run(c.count, func(t *testing.T) {
			t.Parallel()
			sums := map[string]string{}
			for _, format := range []string{"tsv", "parquet"} {
				out := t.TempDir()
				submit(t, "", append(strings.Fields(c.count), "--field=t", "--format", format, in, out)...).succeeded(t)
				sums[format] = submit(t, "", "--input-format=counts", c.sum, out, out+"/part-r-00000*", "-").succeeded(t)
			}
			if wantText(t, sums["parquet"], sums["tsv"]); sums["tsv"] == "" {
				t.Error("nothing was summed")
			}
		})
	}
}

func TestParquetOnStandardOutputIsOnePart(t *testing.T) {
	t.Parallel()
	file := submit(t, "b a b", "--format=parquet", "-", "-").succeeded(t)
	wantText(t, submit(t, "b a b", "--format=parquet", "--split-size=1", "--memory=112MiB", "-", "-").succeeded(t), file)
	wantText(t, submit(t, file, "--input-format=counts", "-", "-").succeeded(t), "a\t1\nb\t2\n")
	wantText(t, submit(t, "PAR1\t1\n", "--input-format=counts", "-", "-").succeeded(t), "PAR1\t1\n")
	submit(t, file, "--input-format=counts", "--by=group", "-", "-").refused(t, 1, "no group", "row 1")

	ranking := submit(t, "b a b", "--format=parquet", "--top=1", "--reducers=3", "-", "-").succeeded(t)
	wantText(t, submit(t, ranking, "--input-format=counts", "-", "-").succeeded(t), "b\t2\n")
	for _, reducers := range []string{"2", "auto"} {
		submit(t, "a", "--format=parquet", "--reducers", reducers, "-", "-").refused(t, 2, "cannot be joined")
	}
	submit(t, "a", "--compress=snappy", "-", "-").refused(t, 2, "--format parquet")
	submit(t, "", "--input-format=counts", "../../internal/reading/input/testdata/polars.parquet", "-").refused(t, 1, "polars.parquet", "not a result")
}

func TestAFolderOfParquetPartsIsAResult(t *testing.T) {
	t.Parallel()
	out, text := t.TempDir(), testenv.Prose(1, 20<<10)
	submit(t, text, "--format=parquet", "--compress=zstd", "--reducers=4", "-", out).succeeded(t)
	names := []string{testenv.ManifestName, "_SUCCESS"}
	for part := range 4 {
		names = append(names, fmt.Sprintf("part-r-%05d.parquet", part))
	}
	if got := slices.Sorted(maps.Keys(testenv.ReadFiles(t, out))); !slices.Equal(got, names) {
		t.Errorf("got %q, want %q", got, names)
	}

	// No job writes this name, so the file is somebody's own.
	mine := filepath.Join(out, "part-r-00003.parquet.zst")
	must(t, os.Rename(filepath.Join(out, names[5]), mine))
	submit(t, "a", "--overwrite", "-", out).refused(t, 1, "not a job's output")
	must(t, os.Remove(mine))
	submit(t, "", "--input-format=counts", out, "-").refused(t, 1, "lacks part-r-00003.parquet")
	submit(t, "a", "--overwrite", "-", out).succeeded(t)
	testenv.ReadFiles(t, out).MustBeResult(t, testenv.CountWords("a").Output(1))
}
