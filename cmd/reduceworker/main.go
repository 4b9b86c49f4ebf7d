// Command reduceworker merges the partitions that are ready into output files.
package main

import (
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/workercmd"
)

func main() {
	workercmd.New(job.ReduceWorker, "Run reduce tasks from NATS: add up the map tasks' counts for each partition, and write the output files.").Main()
}
