//go:build ignore

// This program writes chinese.txt.gz from the simplified and the traditional
// dictionary of gse. A word that is in both keeps its higher frequency.
package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const source = "github.com/go-ego/gse@v0.80.3"

func main() {
	download := exec.Command("go", "mod", "download", "-json", source)
	download.Dir = os.TempDir() // outside the module, whose go.sum has no use for it
	answer, err := download.Output()
	check(err)
	var module struct{ Dir string }
	check(json.Unmarshal(answer, &module))

	frequencies := map[string]int{}
	for _, name := range []string{"s_1.txt", "t_1.txt"} {
		text, err := os.ReadFile(filepath.Join(module.Dir, "data", "dict", "zh", name))
		check(err)
		for line := range strings.Lines(string(text)) {
			var word string
			var frequency int
			_, err := fmt.Sscan(line, &word, &frequency)
			check(err)
			frequencies[word] = max(frequencies[word], frequency, 1)
		}
	}

	var packed bytes.Buffer
	packer, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	check(err)
	for _, word := range slices.Sorted(maps.Keys(frequencies)) {
		fmt.Fprintln(packer, word, frequencies[word])
	}
	check(packer.Close())
	check(os.WriteFile("chinese.txt.gz", packed.Bytes(), 0o666))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
