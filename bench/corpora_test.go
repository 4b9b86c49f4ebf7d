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
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"

	"github.com/wordmill/wordmill/internal/testenv"
)

var corporaDir = flag.String("corpora", "", "folder in which corpora are found or built (default: wordmill-bench in the user's cache)")

// corpus returns the path of an input, after building it if it is not there, and reads it into the page cache.
func corpus(b *testing.B, name string, build func(path string)) string {
	path, err := filepath.Abs(filepath.Join(cmp.Or(*corporaDir, cacheDir(b)), name))
	must(b, err)
	path, err = filepath.EvalSymlinks(buildOnce(b, path, build))
	must(b, err)
	eachFile(b, path, func(file string) { copyFile(b, io.Discard, file) })
	return path
}

func cacheDir(b *testing.B) string {
	cache, err := os.UserCacheDir()
	must(b, err)
	return filepath.Join(cache, "wordmill-bench")
}

// buildOnce builds a file or a folder unless it exists, and returns its path.
func buildOnce(b *testing.B, path string, build func(path string)) string {
	if _, err := os.Stat(path); err != nil {
		fmt.Println("Building", path)
		partial := path + ".partial"
		must(b, os.MkdirAll(filepath.Dir(path), 0o777))
		must(b, os.RemoveAll(partial))
		build(partial)
		must(b, os.Rename(partial, path))
	}
	return path
}

// natural is 120 MB of English that never repeats: three dictionaries, and the manuals of Perl, Python and Linux.
func natural(b *testing.B) string {
	// The peers do not agree on these characters.
	blanker := strings.NewReplacer("\x00", " ", "\x01", " ", "\v", " ", "\r", " ", "\uFEFF", " ")
	return corpus(b, "natural.txt", func(path string) {
		packages := debianPackage(b, "dict-gcide", "dict-wn", "dict-foldoc", "perl-doc", "python3.11-doc")
		writeFile(b, path, func(w io.Writer) {
			add := func(root, suffix, reader string) {
				eachFile(b, root, func(file string) {
					if strings.HasSuffix(file, suffix) {
						text := shell(b, root, reader+` < "$1"`, file)
						fmt.Fprintln(w, blanker.Replace(string(bytes.ToValidUTF8(text, nil))))
					}
				})
			}
			add(packages, ".dict.dz", "gzip -dc")
			add(packages, ".pod", "cat")
			add(packages, ".rst.txt", "cat")
			add(filepath.Join(tree(b), "Documentation"), ".rst", "cat")
		})
	})
}

// naturalRecords is the natural text as documents of 50 lines, each with an id and one of twelve sources. DuckDB writes the other formats from the JSON.
func naturalRecords(b *testing.B, format string) string {
	const linesPerRecord, sources = 50, 12
	asJSON := corpus(b, "records.jsonl", func(path string) {
		writeFile(b, path, func(w io.Writer) {
			encoder, id, lines := json.NewEncoder(w), 0, []string(nil)
			encoder.SetEscapeHTML(false)
			eachLine(b, natural(b), func(line []byte) {
				if lines = append(lines, string(line)); len(lines) == linesPerRecord {
					must(b, encoder.Encode(map[string]any{"id": id, "source": fmt.Sprint("source-", id%sources), "text": strings.Join(lines, "\n")}))
					id, lines = id+1, lines[:0]
				}
			})
		})
	})
	if format == "json" {
		return asJSON
	}
	return converted(b, asJSON, "records."+format, format)
}

// converted is some JSON Lines as DuckDB writes them by default in another format.
func converted(b *testing.B, in, name, format string) string {
	if _, err := exec.LookPath("duckdb"); err != nil {
		testenv.Skip(b, "the corpus "+name+" is written by DuckDB, which is not installed")
	}
	return corpus(b, name, func(path string) {
		shell(b, b.TempDir(), `duckdb -c "$1"`, fmt.Sprintf("COPY (FROM read_json(%s)) TO %s (FORMAT %s)", sqlString(in), sqlString(path), format))
	})
}

// accessLog is a made-up log of a web server: four million lines in the combined format.
func accessLog(b *testing.B) string {
	const (
		lines = 4_000_000
		agent = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/130.0 Safari/537.36"
	)
	return corpus(b, "access.log", func(path string) {
		random := rand.New(rand.NewPCG(1, 1))
		visitors, pages := rand.NewZipf(random, 1.3, 1, 100_000), rand.NewZipf(random, 1.2, 1, 200_000)
		sections := []string{"api", "blog", "img", "shop"}
		statuses := append(slices.Repeat([]int{200}, 8), 304, 404, 500)
		start := time.Date(2026, time.October, 10, 0, 0, 0, 0, time.UTC)
		writeFile(b, path, func(w io.Writer) {
			for i := range lines {
				// Multiplying by a large odd number spreads the visitors over all addresses.
				address, page := uint32(1+visitors.Uint64())*2654435761, pages.Uint64()
				fmt.Fprintf(w, "%d.%d.%d.%d - - [%s] \"GET /%s/%d HTTP/1.1\" %d %d \"https://example.org/\" \"%s\"\n",
					byte(address>>24), byte(address>>16), byte(address>>8), byte(address),
					start.Add(time.Duration(i)*20*time.Millisecond).Format("02/Jan/2006:15:04:05 -0700"),
					sections[page%4], 100_000+page, statuses[random.IntN(len(statuses))], random.IntN(50_000), agent)
			}
		})
	})
}

// compressedCopy is a corpus as a program such as gzip compresses it by default.
func compressedCopy(b *testing.B, in, program, suffix string) string {
	return corpus(b, filepath.Base(in)+suffix, func(path string) { shell(b, "", `"$1" < "$2" > "$3"`, program, in, path) })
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
	awkward := regexp.MustCompile("[\x00\x01\v\r\uFEFF]")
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

// code is the tree's files in one, less the names that start with a dot or an underscore: 1.3 GB with many distinct words.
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

// parquet is the prose's records as Parquet.
func parquet(b *testing.B) string { return converted(b, jsonLines(b)+"/*", "prose.parquet", "parquet") }

// debianPackage unpacks packages into one folder without installing them.
func debianPackage(b *testing.B, names ...string) string {
	if _, err := exec.LookPath("apt-get"); err != nil {
		b.Fatalf("building the corpora needs Debian's %s: put your own natural.txt, prose.txt, code.txt and tree/ in a folder, and name it with -corpora", names[0])
	}
	dir := b.TempDir()
	shell(b, dir, `set -e; apt-get download "$@"; for package in ./*.deb; do dpkg-deb --extract "$package" .; done`, names...)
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
