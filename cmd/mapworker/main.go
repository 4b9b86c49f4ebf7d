// Command mapworker counts the splits that jobs put on the queue.
package main

import (
	"github.com/wordmill/wordmill/internal/cli"
	"github.com/wordmill/wordmill/internal/job"
)

func main() {
	cli.WorkerCommand(job.MapWorker, "Take splits from NATS, count their words, and write sorted runs to scratch.").Main()
}
