// Command reduceworker merges the partitions that are ready into output files.
package main

import (
	"github.com/wordmill/wordmill/internal/cli"
	"github.com/wordmill/wordmill/internal/job"
)

func main() {
	cli.WorkerCommand(job.ReduceWorker, "Take partition-ready events from NATS, merge the runs, and publish the output.").Main()
}
