package shuffle

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
)

// runOf writes a run of three sections, of which the second is empty.
func runOf(t *testing.T, count uint64, words ...string) (Run, []byte) {
	t.Helper()
	var data bytes.Buffer
	w, run := NewWriter(&data, false), Run{Name: "run"}
	for _, words := range [][]string{words, nil, words[:1]} {
		for _, word := range words {
			if err := w.Add([]byte(word), count); err != nil {
				t.Fatal(err)
			}
		}
		section, err := w.EndSection()
		if err != nil {
			t.Fatal(err)
		}
		run.Sections = append(run.Sections, section)
	}
	run.Open = FileSource("", bytes.NewReader(data.Bytes()), Section{Length: run.size()}).Open
	return run, data.Bytes()
}

func TestMergeRunsOpensEachRunOnce(t *testing.T) {
	for _, c := range []struct{ runs, wordSize int }{{1, 1}, {maxOpen, 1}, {maxOpen + 1, 1}, {3 * maxOpen, 1}, {9, 1 << 20}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			words := []string{"a", strings.Repeat("b", c.wordSize), "c"}
			runs, opened := make([]Run, c.runs), 0
			for i := range runs {
				run, _ := runOf(t, 2, words...)
				runs[i] = run
				runs[i].Open = func(ctx context.Context) (io.ReadCloser, error) {
					opened++
					return run.Open(ctx)
				}
			}
			var got bytes.Buffer
			var left int64
			// With the long words, this memory is too little to merge a section in one pass.
			m := Merger{Memory: 8 << 20, Parallelism: 2, SpillDir: t.TempDir(), OnProgress: func(done, total int64) { left = total - done }}
			sections, err := NewWriter(&got, false).MergeRuns(t.Context(), m, runs)
			want, wantData := runOf(t, 2*uint64(c.runs), words...)
			if err != nil || !slices.Equal(sections, want.Sections) || !bytes.Equal(got.Bytes(), wantData) {
				t.Errorf("got the sections %v and the error %v, want %v", sections, err, want.Sections)
			}
			if opened != c.runs || left != 0 {
				t.Errorf("runs were opened %d times, and the progress stopped %d bytes short", opened, left)
			}
		})
	}
}

func TestMergeRunsDoesNotWaitForASlowRunAfterAnError(t *testing.T) {
	damaged, data := runOf(t, 1, "a")
	data[headerSize] ^= 1
	slow, _ := runOf(t, 1, "a")
	slow.Open = func(ctx context.Context) (io.ReadCloser, error) {
		r, w := io.Pipe()
		context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
		return r, nil
	}
	_, err := NewWriter(io.Discard, false).MergeRuns(t.Context(), Merger{Memory: 8 << 20}, []Run{slow, damaged})
	if !errors.Is(err, ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}
