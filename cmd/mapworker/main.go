// Command mapworker counts the splits that jobs put on the queue.
package main

import (
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/workercmd"
)

func main() {
	workercmd.New(job.MapWorker, "Run map tasks from NATS: count the words of each input split, and write the sorted counts to scratch.").Main()
}
