//go:build unix

package bench

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/testenv"
)

const smallMemory = "--memory=256MiB"

// numbers is a corpus of n distinct words, shuffled, and the output that it must give.
func numbers(b *testing.B, name, prefix string, n int) (string, *digest) {
	const stride = 61_803_399 // has no factor in common with a power of ten
	word := func(i int) string { return prefix + strconv.Itoa(n + i)[1:] }
	path := corpus(b, name, func(path string) {
		writeFile(b, path, func(w io.Writer) {
			for i := range n {
				_, _ = io.WriteString(w, word(i*stride%n)+"\n")
			}
		})
	})
	want := new(digest)
	for i := range n {
		want.add([]byte(word(i) + "\t1"))
	}
	return path, want
}

func BenchmarkLimitsMemory(b *testing.B) {
	distinct, distinctWant := numbers(b, "distinct.txt", "", 100_000_000)
	prefixed, prefixedWant := numbers(b, "prefixed.txt", strings.Repeat("p", 1000), 1_000_000)
	for _, work := range []struct {
		title, in string
		want      *digest
	}{
		{"`code.txt`", code(b), nil},
		{"100 million distinct words", distinct, distinctWant},
		{"A million words that share 1,000 bytes", prefixed, prefixedWant},
	} {
		c := newCluster(b).startWorkers(smallMemory)
		ample := wordmill(b, "Default memory", work.in)
		ample.want = work.want
		race(b, work.title, ample, wordmill(b, "`--memory 256MiB`", smallMemory, work.in), c.job("The same in each worker", c.upload(work.in)))
		c.stopWorkers()
	}
}

func BenchmarkLimitsTenfold(b *testing.B) {
	const copies = 10
	for _, in := range []string{prose(b), code(b)} {
		// Hard links are distinct inputs that stay in the page cache, as the single file does.
		many := corpus(b, filepath.Base(in)+"-tenfold", func(dir string) {
			must(b, os.Mkdir(dir, 0o777))
			for i := range copies {
				must(b, os.Link(in, filepath.Join(dir, strconv.Itoa(i))))
			}
		})
		for _, memory := range []string{"--memory=2GiB", smallMemory} {
			once, tenfold := wordmill(b, "Once", memory, in), wordmill(b, "Ten times", memory, many)
			tenfold.want = new(digest)
			once.fetch = func(out string) {
				*tenfold.want = digest{}
				eachOutputLine(b, out, func(line []byte) { tenfold.want.add(append(bytes.Clone(line), '0')) })
			}
			race(b, fmt.Sprintf("`%s`, `%s`", filepath.Base(in), memory), once, tenfold)
		}
	}
}

func BenchmarkLimitsTasks(b *testing.B) {
	const splitSize = 1000
	c := newCluster(b).startWorkers(smallMemory)
	fmt.Print("\n| Map tasks, with 16 reducers | Time | NATS messages | For each task |\n|--:|--:|--:|--:|\n")
	for _, tasks := range []int{100, 1000, 10_000} {
		text := testenv.Prose(1, tasks*splitSize)[:tasks*splitSize]
		in := c.upload(filepath.Join(testenv.Files{"text": text}.Write(b), "text"))
		before := c.natsMessages()
		use, got := c.job("", "--reducers=16", "--split-size", strconv.Itoa(splitSize), in).run(b)
		if got != digestOutput(b, testenv.CountWords(text).Output(16).Write(b)) {
			b.Errorf("the output of %d tasks is wrong", tasks)
		}
		messages := c.natsMessages() - before
		fmt.Printf("| %d | %.1f s | %d | %.1f |\n", tasks, use.wall.Seconds(), messages, float64(messages)/float64(tasks+16))
	}
	c.stopWorkers()
}

func BenchmarkLimitsFiles(b *testing.B) {
	const files = 1_000_000
	in := corpus(b, "million", func(dir string) {
		for i := range files {
			testenv.Files{fmt.Sprintf("%03d/document-%07d.txt", i/1000, i): "word"}.WriteIn(b, dir)
		}
	})
	c := newCluster(b).startWorkers(smallMemory)
	embedded, submit := wordmill(b, "Embedded, `--memory 256MiB`", smallMemory, in), c.job("On a cluster, `submit` alone", in)
	embedded.want, submit.remote = new(digest), false
	embedded.want.add(fmt.Append(nil, "word\t", files))
	race(b, "A million files", embedded, submit)
	c.stopWorkers()
}

func BenchmarkLimitsLatency(b *testing.B) {
	c := newCluster(b)
	for i := range 5000 {
		c.minio.Put(b, c.bucket, fmt.Sprint("small/", i), []byte(testenv.Prose(uint64(i), 2000)))
	}
	proxy := testenv.StartHTTPProxy(b, c.minio.Endpoint, nil)
	c.env = append(c.env, c.minio.EnvVia(proxy.URL)...)
	c.startWorkers()
	delayed := func(delay time.Duration) contender {
		job := c.job(fmt.Sprint(delay.Milliseconds(), " ms added to each request"), c.s3("small"))
		command := job.command
		job.command = func(out string) *exec.Cmd {
			proxy.SetRule(func(*http.Request) testenv.Fault { return testenv.Fault{Delay: delay} })
			return command(out)
		}
		return job
	}
	race(b, "5,000 objects of 2 KB", delayed(0), delayed(20*time.Millisecond))
}
