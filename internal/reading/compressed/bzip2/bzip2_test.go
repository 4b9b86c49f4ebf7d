package bzip2

import (
	"bytes"
	"compress/bzip2"
	"io"
	"os"
	"testing"
)

// FuzzReader holds the Reader to the standard library. The tests of package input cover pieces.
func FuzzReader(f *testing.F) {
	sample, err := os.ReadFile("testdata/sample.bz2")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(sample)
	r := new(Reader)
	f.Fuzz(func(t *testing.T, data []byte) {
		r.Reset(bytes.NewReader(data))
		got, err := io.ReadAll(r)
		want, wantErr := io.ReadAll(bzip2.NewReader(bytes.NewReader(data)))
		switch {
		case bytes.Equal(data, sample) && (err != nil || wantErr != nil):
			t.Fatalf("the sample gave %v, and %v in the library", err, wantErr)
		case err == nil && wantErr == nil && !bytes.Equal(got, want):
			t.Fatalf("got %d bytes that differ from the library's %d", len(got), len(want))
		case err == nil && wantErr != nil && !bytes.HasPrefix(got, want):
			// The library alone refuses zeros after the end, and blocks that are larger than their stream's header says.
			t.Fatalf("got other bytes than the library did before %v", wantErr)
		}
	})
}
