//go:build unix

package bench

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

var (
	polarsPython = flag.String("polars-python", "python3", "a Python that has polars")
	sparkPython  = flag.String("spark-python", "python3", "a Python that has pyspark, whose jars serve for Hadoop too")
)

// wordmill is an embedded submit with some arguments before OUT.
func wordmill(b *testing.B, name string, args ...string) contender {
	return contender{name: name, command: func(out string) *exec.Cmd {
		return testenv.Command(b, nil, "submit", slices.Concat(args, []string{"--quiet", out})...)
	}}
}

// piped is an embedded submit that reads a file from cat.
func piped(b *testing.B, name, in string) contender {
	return contender{name: name, command: func(out string) *exec.Cmd {
		submit := wordmill(b, name, "-").command(out)
		pipeline := exec.Command("sh", append([]string{"-c", `cat "$0" | "$@"`, in, submit.Path}, submit.Args[1:]...)...)
		pipeline.Env = submit.Env
		return pipeline
	}}
}

// portable is the same without assembly.
func portable(b *testing.B, in string) contender {
	program := filepath.Join(b.TempDir(), "submit")
	must(b, exec.Command("go", "build", "-tags", "purego", "-o", program, "../cmd/submit").Run())
	c := wordmill(b, "Wordmill, `-tags purego`", in)
	command := c.command
	c.command = func(out string) *exec.Cmd {
		submit := command(out)
		submit.Path = program
		return submit
	}
	return c
}

// The pieces of DuckDB's queries. No corpus holds the byte 1, so as a delimiter it gives whole lines.
const (
	linesOf     = `read_csv(%s, columns = {text: 'VARCHAR'}, sep = chr(1), quote = '', escape = '', header = false, auto_detect = false, strict_mode = false)`
	blankedLine = `replace(replace(text, chr(9), ' '), chr(12), ' ')`
	blankedText = `replace(` + blankedLine + `, chr(10), ' ')`
	countWords  = `SELECT word, count(*) AS n FROM (SELECT unnest(%s) AS word FROM %s) WHERE word <> '' GROUP BY word ORDER BY %s`
)

func splitAtSpaces(text string) string { return "string_split(" + text + ", ' ')" }
func textFile(path string) string      { return fmt.Sprintf(linesOf, sqlString(path)) }
func sqlString(text string) string     { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// duckDB counts the elements of a list expression over a table. It is empty if DuckDB is not installed.
func duckDB(list, table, order string) []contender {
	if _, err := exec.LookPath("duckdb"); err != nil {
		return missing("DuckDB")
	}
	return []contender{{name: "DuckDB", command: func(out string) *exec.Cmd {
		return exec.Command("duckdb", "-c", fmt.Sprintf(`COPY (`+countWords+`) TO %s (FORMAT csv, SEP '\t', HEADER false, QUOTE '', ESCAPE '')`,
			list, table, order, sqlString(out)))
	}}}
}

func duckDBWords(in string) []contender {
	return duckDB(splitAtSpaces(blankedLine), textFile(in), "word")
}

// otherPeers lists those of Polars, Spark and Hadoop that are installed.
func otherPeers(b *testing.B, in string) []contender {
	return slices.Concat(polars(b, in), spark(b, in), hadoop(b, in))
}

func polars(b *testing.B, in string) []contender {
	if modulePath(*polarsPython, "polars") == "" {
		return missing("Polars")
	}
	return []contender{{name: "Polars", slow: true, command: func(out string) *exec.Cmd {
		return exec.Command(*polarsPython, peerFile(b, "count_polars.py"), in, out)
	}}}
}

func spark(b *testing.B, in string) []contender {
	if modulePath(*sparkPython, "pyspark") == "" {
		return missing("Spark")
	}
	return []contender{{name: "Spark, local", slow: true, unordered: true, command: func(out string) *exec.Cmd {
		// The work happens in a JVM that Python does not wait for, so its use is not reported.
		return exec.Command(*sparkPython, peerFile(b, "count_spark.py"), in, out)
	}, remote: true}}
}

func hadoop(b *testing.B, in string) []contender {
	classPath := filepath.Join(modulePath(*sparkPython, "pyspark"), "jars", "*")
	if own, err := exec.Command("hadoop", "classpath").Output(); err == nil {
		classPath = strings.TrimSpace(string(own))
	}
	classes := b.TempDir()
	if exec.Command("javac", "-proc:none", "-cp", classPath, "-d", classes, peerFile(b, "WordCount.java")).Run() != nil {
		return missing("Hadoop")
	}
	return []contender{{name: "Hadoop, local runner", slow: true, command: func(out string) *exec.Cmd {
		return exec.Command("java", "-Xmx4g", "-XX:+UseParallelGC", "-cp", classes+string(os.PathListSeparator)+classPath,
			"WordCount", in, out, strconv.Itoa(runtime.NumCPU()))
	}}}
}

func modulePath(python, module string) string {
	path, _ := exec.Command(python, "-c", fmt.Sprintf("import %s; print(%[1]s.__path__[0])", module)).Output()
	return strings.TrimSpace(string(path))
}

func peerFile(b *testing.B, name string) string {
	path, err := filepath.Abs(filepath.Join("peers", name))
	must(b, err)
	return path
}

func missing(peer string) []contender {
	fmt.Printf("%s is not installed.\n", peer)
	return nil
}
