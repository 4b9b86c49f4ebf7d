//go:build unix

package bench

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"

	"github.com/wordmill/wordmill/internal/testenv"
)

var corporaDir = flag.String("corpora", "", "folder in which corpora are found or built (default: wordmill-bench in the user's cache)")

// corpus returns the path of an input, after building it if it is not there, and reads it into the page cache.
func corpus(b *testing.B, name string, build func(path string)) string {
	cache, _ := os.UserCacheDir()
	path, err := filepath.Abs(filepath.Join(cmp.Or(*corporaDir, filepath.Join(cache, "wordmill-bench")), name))
	must(b, err)
	if _, err := os.Stat(path); err != nil {
		fmt.Println("Building", path)
		partial := path + ".partial"
		must(b, os.MkdirAll(filepath.Dir(path), 0o777))
		must(b, os.RemoveAll(partial))
		build(partial)
		must(b, os.Rename(partial, path))
	}
	path, err = filepath.EvalSymlinks(path)
	must(b, err)
	eachFile(b, path, func(file string) { copyFile(b, io.Discard, file) })
	return path
}

// prose is the GCIDE dictionary 27 times over: a gigabyte with few distinct words.
func prose(b *testing.B) string {
	return corpus(b, "prose.txt", func(path string) {
		text := shell(b, debianPackage(b, "dict-gcide"), "gzip -dc < usr/share/dictd/gcide.dict.dz")
		text = bytes.ToValidUTF8(text, nil)
		writeFile(b, path, func(w io.Writer) {
			for range 27 {
				_, _ = w.Write(text)
			}
		})
	})
}

// tree is the source of Linux 6.1, less the few files that are not plain text to every peer.
func tree(b *testing.B) string {
	awkward := regexp.MustCompile("[\x00\x01\r\uFEFF]")
	return corpus(b, "tree", func(path string) {
		must(b, os.Mkdir(path, 0o777))
		shell(b, debianPackage(b, "linux-source-6.1"), `tar -xf usr/src/linux-source-6.1.tar.xz --strip-components=1 -C "$1" && find "$1" -type l -delete`, path)
		eachFile(b, path, func(file string) {
			if data, err := os.ReadFile(file); err != nil || !utf8.Valid(data) || awkward.Match(data) {
				must(b, os.Remove(file))
			}
		})
	})
}

// code is the tree's visible files in one: 1.3 GB with many distinct words.
func code(b *testing.B) string {
	return corpus(b, "code.txt", func(path string) {
		root := tree(b)
		writeFile(b, path, func(w io.Writer) {
			eachFile(b, root, func(file string) {
				if name := strings.TrimPrefix(file, root); !strings.Contains(name, "/.") && !strings.Contains(name, "/_") {
					copyFile(b, w, file)
					fmt.Fprintln(w)
				}
			})
		})
	})
}

// jsonLines is the prose as records of about 2 KB, in eight gzip files.
func jsonLines(b *testing.B) string {
	const files, recordSize = 8, 2000
	return corpus(b, "jsonl", func(path string) {
		must(b, os.Mkdir(path, 0o777))
		var shards [files]*gzip.Writer
		for i := range shards {
			file, err := os.Create(filepath.Join(path, fmt.Sprintf("%d.jsonl.gz", i)))
			must(b, err)
			defer func() { must(b, cmp.Or(shards[i].Close(), file.Close())) }()
			shards[i] = gzip.NewWriter(file)
		}
		var text []byte
		id := 0
		flush := func() {
			encoder := json.NewEncoder(shards[id%files])
			encoder.SetEscapeHTML(false)
			must(b, encoder.Encode(map[string]any{"id": id, "meta": map[string]any{"lang": "en", "score": 0.5}, "text": string(text)}))
			id, text = id+1, text[:0]
		}
		eachLine(b, prose(b), func(line []byte) {
			if text = append(append(text, line...), '\n'); len(text) >= recordSize {
				flush()
			}
		})
		flush()
	})
}

// parquet is the same records as DuckDB writes them by default.
func parquet(b *testing.B) string {
	if _, err := exec.LookPath("duckdb"); err != nil {
		testenv.Skip(b, "the Parquet corpus is written by DuckDB, which is not installed")
	}
	return corpus(b, "prose.parquet", func(path string) {
		query := fmt.Sprintf("COPY (FROM read_json(%s)) TO %s (FORMAT parquet)", sqlString(jsonLines(b)+"/*"), sqlString(path))
		shell(b, b.TempDir(), `duckdb -c "$1"`, query)
	})
}

// debianPackage unpacks a package without installing it.
func debianPackage(b *testing.B, name string) string {
	if _, err := exec.LookPath("apt-get"); err != nil {
		b.Fatalf("building the corpora needs Debian's %s: put your own prose.txt, code.txt and tree/ in a folder, and name it with -corpora", name)
	}
	dir := b.TempDir()
	shell(b, dir, `apt-get download "$1" && dpkg-deb --extract ./*.deb .`, name)
	return dir
}

func shell(b *testing.B, dir, script string, args ...string) []byte {
	command := exec.Command("sh", append([]string{"-c", script, "sh"}, args...)...)
	command.Dir, command.Stderr = dir, os.Stderr
	output, err := command.Output()
	must(b, err)
	return output
}

func eachFile(b *testing.B, root string, take func(path string)) {
	must(b, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			take(path)
		}
		return err
	}))
}

func copyFile(b *testing.B, w io.Writer, path string) {
	file, err := os.Open(path)
	must(b, err)
	defer file.Close()
	_, err = io.Copy(w, file)
	must(b, err)
}

// writeFile reports any error of write's when it flushes.
func writeFile(b *testing.B, path string, write func(io.Writer)) {
	file, err := os.Create(path)
	must(b, err)
	buffer := bufio.NewWriterSize(file, 1<<20)
	write(buffer)
	must(b, cmp.Or(buffer.Flush(), file.Close()))
}
