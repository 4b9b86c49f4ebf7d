package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"

	"github.com/wordmill/wordmill/internal/reading/input"
	"github.com/wordmill/wordmill/internal/testenv"
)

// longText is longer than the part of a pipe that is read before the job is planned.
var longText = testenv.Prose(7, 3*input.PipeHead/2) + "\n"

// encoded passes text through a compressor or an archiver.
func encoded(t *testing.T, text string, wrap func(io.Writer) io.WriteCloser) string {
	var stored bytes.Buffer
	w := wrap(&stored)
	_, err := io.WriteString(w, text)
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return stored.String()
}

func asTar(t *testing.T, text string) string {
	return encoded(t, text, func(w io.Writer) io.WriteCloser {
		archive := tar.NewWriter(w)
		_ = archive.WriteHeader(&tar.Header{Name: "text", Size: int64(len(text))})
		return archive
	})
}

// uploadWatcher ends a pipe, and notes whether the spill folder has an upload by then.
type uploadWatcher struct {
	dir   string
	found bool
}

func (w *uploadWatcher) Read([]byte) (int, error) {
	_ = filepath.WalkDir(w.dir, func(path string, _ fs.DirEntry, _ error) error {
		w.found = w.found || filepath.Base(path) == "uploads"
		return nil
	})
	return 0, io.EOF
}

func TestPipeGivesWhatAFileGives(t *testing.T) {
	var lines, table strings.Builder
	table.WriteString("id,text\n")
	for i, line := range strings.Split(longText, "\n") {
		quoted, _ := json.Marshal(line)
		fmt.Fprintf(&lines, "{\"text\":%s}\n", quoted)
		fmt.Fprintf(&table, "%d,\"%s\n\"\n", i, strings.ReplaceAll(line, `"`, `""`))
	}
	records, oneLine := lines.String(), strings.NewReplacer("\n", " ", "\r", " ").Replace(longText)
	gzipped := encoded(t, longText, func(w io.Writer) io.WriteCloser {
		compressor, _ := gzip.NewWriterLevel(w, gzip.NoCompression)
		return compressor
	})
	zstdPadded := encoded(t, longText, func(w io.Writer) io.WriteCloser {
		compressor, _ := zstd.NewWriter(w, zstd.WithEncoderPadding(2*input.PipeHead))
		return compressor
	})

	for _, c := range []struct {
		name, text, flags string
		// failure is a part of the message, if the job fails.
		failure string
	}{
		{name: "words", text: "\uFEFF" + longText + "last"},
		{name: "one core", text: longText, flags: "--concurrency=1 --tokenizer=unicode --lowercase"},
		{name: "exactly the head", text: strings.Repeat("abc ", input.PipeHead/4)},
		{name: "long word", text: longText + strings.Repeat("w", 1<<20) + " " + longText},
		{name: "n-grams of long lines", text: oneLine + "\n" + longText + oneLine, flags: "--ngram=2 --sort=count"},
		{name: "top words", text: longText, flags: "--top=3"},
		{name: "top n-grams", text: longText, flags: "--ngram=2 --top=5"},
		{name: "no separators", text: strings.Repeat("水车，磨坊。", 100_000), flags: "--tokenizer=unicode"},
		{name: "regex", text: strings.ReplaceAll(longText, "\n", "\r\n"), flags: `--regex=^\S+`},
		{name: "JSON", text: records + "{\n{}\n", flags: "--field=text --skip-bad-records"},
		{name: "record beyond one task's memory", text: records + `{"text":"` + strings.Repeat("a b ", 5<<20) + "\"}\n" + records, flags: "--field=text --memory=256MiB"},
		{name: "CSV", text: table.String(), flags: "--field=text --input-format=csv"},
		{name: "gzip", text: gzipped},
		{name: "zstd", text: zstdPadded},
		{name: "other encoding", text: longText + "\xe9", flags: "--encoding=latin1"},
		{name: "invalid byte", text: longText + "a\xff" + longText, failure: fmt.Sprintf("0xFF at offset %d)", len(longText)+1)},
		{name: "word too long", text: longText + strings.Repeat("w", 17<<20), failure: fmt.Sprintf("16 MiB at offset %d:", len(longText))},
		{name: "malformed record", text: records + "{\n" + records, flags: "--field=text", failure: fmt.Sprintf("malformed record at offset %d:", len(records))},
		{name: "missing field", text: records, flags: "--field=body", failure: "text"},
		{name: "gzip cut short", text: gzipped[:len(gzipped)-3], failure: "cut short"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Setenv("WORDMILL_CONCURRENCY", "3")
			flags := slices.Clip(strings.Fields(c.flags + " --json"))
			file := filepath.Join(testenv.Files{"in": c.text}.Write(t), "in")
			outs := t.TempDir()
			fromPipe := submit(t, c.text, append(flags, "-", filepath.Join(outs, "pipe"))...)
			fromFile := submit(t, "", append(flags, file, filepath.Join(outs, "file"))...)
			for _, r := range []result{fromPipe, fromFile} {
				if (r.status == 0) != (c.failure == "") || !strings.Contains(r.stderr, c.failure) {
					t.Fatalf("exit status %d: %s", r.status, r.stderr)
				}
			}
			if c.failure != "" {
				return
			}
			if got, want := inputCounters(t, fromPipe), inputCounters(t, fromFile); got != want {
				t.Errorf("the pipe gave %+v, and the file %+v", got, want)
			}
			testenv.ReadFiles(t, filepath.Join(outs, "pipe")).MustBeResult(t, testenv.ReadFiles(t, filepath.Join(outs, "file")))
		})
	}
}

func inputCounters(t *testing.T, r result) (counters struct {
	Files, Documents, Records, Words int64
	InputBytes                       int64 `json:"input_bytes"`
	BadRecords                       int64 `json:"bad_records"`
},
) {
	if err := json.Unmarshal([]byte(r.stdout), &counters); err != nil {
		t.Fatal(err)
	}
	return counters
}

func TestPipeIsCopiedOnlyIfItMustBe(t *testing.T) {
	// An upload reaches the disk 8 MiB at a time, and holds two such chunks in memory.
	const times = 5 << 20
	text := strings.Repeat("mill\n", times)
	for _, c := range []struct {
		text, flag string
		copied     bool
	}{
		{text, "--lowercase", false},
		{text, "--top=3", false},
		{text, "--sort=count", false},
		{text, "--reducers=auto", true},
		{asTar(t, text), "--lowercase", true},
	} {
		watcher := &uploadWatcher{dir: t.TempDir()}
		got := submitWith(t.Context(), t, io.MultiReader(strings.NewReader(c.text), watcher), "--spill-dir", watcher.dir, c.flag, "-", "-").succeeded(t)
		if got != fmt.Sprintf("mill\t%d\n", times) || watcher.found != c.copied {
			t.Errorf("%s: got %q, and copied is %t", c.flag, got, watcher.found)
		}
	}
}

func TestPipeThatFailsGivesNoResult(t *testing.T) {
	broken := io.MultiReader(strings.NewReader(longText), iotest.ErrReader(errors.New("the line is down")))
	submitWith(t.Context(), t, broken, "-q", "-", "-").refused(t, 1, "standard input", "the line is down")
}

func TestStalledPipeCanBeInterrupted(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	stdin, feed := io.Pipe()
	defer feed.Close()
	go func() {
		_, _ = io.WriteString(feed, longText) // This returns only once the map tasks have read it.
		interrupt()
	}()
	if r := submitWith(ctx, t, stdin, "-q", "-", "-"); r.status == 0 || r.stdout != "" {
		t.Errorf("exit status %d, with %d bytes of output", r.status, len(r.stdout))
	}
}
