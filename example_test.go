package wordmill_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/wordmill/wordmill"
)

func ExampleCount() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	ctx := context.Background()
	summary, err := wordmill.Count(ctx, wordmill.Job{
		Reader: strings.NewReader("to be or not to be"),
		Out:    filepath.Join(dir, "counts"),
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(summary.Words, "words,", summary.Distinct, "distinct")

	for word, err := range wordmill.ReadResult(ctx, summary.Out) {
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(word.Word, word.Count)
	}
	// Output:
	// 6 words, 4 distinct
	// be 2
	// not 1
	// or 1
	// to 2
}

func ExampleCount_writer() {
	_, err := wordmill.Count(context.Background(), wordmill.Job{
		Reader: strings.NewReader(`{"text": "red fox"}` + "\n" + `{"text": "red hen"}`),
		Fields: []string{"text"},
		Writer: os.Stdout,
		Format: wordmill.JSONL,
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// {"word":"fox","count":1}
	// {"word":"hen","count":1}
	// {"word":"red","count":2}
}

func ExampleCount_errors() {
	_, err := wordmill.Count(context.Background(), wordmill.Job{Inputs: []string{"no-such-folder"}, Writer: os.Stdout})
	switch {
	case errors.Is(err, wordmill.ErrInvalid):
		fmt.Println("the settings are wrong")
	case errors.Is(err, wordmill.ErrNotFound):
		fmt.Println("the input is missing")
	}
	// Output: the input is missing
}

func ExampleWords() {
	job := wordmill.Job{
		Reader:    strings.NewReader("The wheel turns, the mill grinds, and the wheel stops."),
		Tokenizer: wordmill.Unicode,
		Lowercase: true,
		Top:       2,
	}
	for word, err := range wordmill.Words(context.Background(), job) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(word.Word, word.Count)
	}
	// Output:
	// the 3
	// wheel 2
}

// This example needs a cluster, so the tests only compile it.
func ExampleSubmit() {
	ctx := context.Background()
	cluster := wordmill.Cluster{NATS: "nats://localhost:4222", Scratch: "s3://wordmill/scratch"}
	started, err := wordmill.Submit(ctx, wordmill.Job{Inputs: []string{"s3://corpus/2026"}, Out: "s3://corpus/counts", Cluster: cluster})
	if err != nil {
		log.Fatal(err)
	}

	// Any process that has the ID can wait for the job.
	summary, err := cluster.Wait(ctx, started.ID, wordmill.Callbacks{
		OnProgress: func(p wordmill.Progress) { log.Printf("%s %d%% %s", p.Phase, p.Percent, p.Holdup) },
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Words)
}

func ExampleStatistics() {
	job := wordmill.Job{Inputs: []string{"examples/crawl/pages.jsonl"}, Fields: []string{"text"}, Tokenizer: wordmill.O200K, By: "lang"}
	for row, err := range wordmill.Statistics(context.Background(), job) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(row.Group, row.Documents, row.Words)
	}
	// Output:
	// de 1 15
	// en 4 74
}

func ExampleOverlaps() {
	job := wordmill.Job{Inputs: []string{"examples/crawl/pages.jsonl"}, Fields: []string{"text"}, ID: "id"}
	job.Overlap, job.OverlapFields = "examples/crawl/test.jsonl", []string{"question"}
	for row, err := range wordmill.Overlaps(context.Background(), job) {
		if err != nil {
			log.Fatal(err)
		}
		if row.Found > 0 {
			fmt.Println("Item", row.Item, "is in", *row.Document)
		}
	}
	// Output: Item 1 is in quiz
}
