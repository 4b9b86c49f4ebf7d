// Command jobctl sets up a cluster, and watches and cancels its jobs.
package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/wordmill/wordmill/internal/presenting/cli"
	"github.com/wordmill/wordmill/internal/presenting/monitor"
	"github.com/wordmill/wordmill/internal/protocol/setup"
	"github.com/wordmill/wordmill/internal/queue"
)

const description = `Set up a Wordmill cluster, and watch and cancel its jobs.

In place of a job's ID, you can give the --key that it was submitted with.
A job is kept for seven days after it ends.`

type flags struct {
	cli.Common
	setup.Services `group:"Cluster"`

	List   listCommand   `cmd:"" help:"List the jobs: first those that have not ended, then the others, newest first."`
	Status statusCommand `cmd:"" help:"Show a job's progress, counters, and retries with their causes."`
	Wait   waitCommand   `cmd:"" help:"Wait for a job to end, and exit with status 0 if it succeeded, 1 if not, or 3 if it had --expect-none and found something. A signal or --timeout leaves the job running."`
	Fetch  fetchCommand  `cmd:"" help:"Copy a job's result to a local folder, if its submit ended before it could do that."`
	Report reportCommand `cmd:"" help:"Write a page with a word cloud, the most frequent words and charts, for a job that has succeeded."`
	Cancel cancelCommand `cmd:"" help:"Cancel a job, unless it has begun to publish its output."`
	Serve  serveCommand  `cmd:"" help:"Serve the dashboard, a read-only page that updates live."`
	Sweep  sweepCommand  `cmd:"" help:"Clean up once after dead processes, and delete what is older than seven days. Running workers do this every minute."`
	Init   initCommand   `cmd:"" help:"Create the NATS streams and consumers and the scratch bucket, if they do not exist."`
}

// output is the flag of each command that prints.
type output struct {
	JSON bool `name:"json" help:"Print JSON on standard output."`
}

// target is the argument of each command that is about one job.
type target struct {
	ID string `arg:"" help:"The job's ID, or its key."`
}

func command() cli.Command {
	return cli.Command{Name: "jobctl", Description: description, Flags: new(flags)}
}

func main() { command().Main() }

// withQueue connects to NATS for the length of one command.
func (f *flags) withQueue(ctx context.Context, display *cli.Display, use func(*queue.Queue) error) error {
	q, err := f.OpenQueue(ctx, "jobctl", setup.ClientPatience, display.Outage("NATS"))
	if err != nil {
		return explainDenial(err)
	}
	defer q.Close()
	if err = use(q); errors.Is(err, queue.ErrNoJob) {
		return fmt.Errorf("%w: jobctl list shows those that are running or ended in the last seven days", err)
	}
	return err
}

func withMonitor(q *queue.Queue, use func(*monitor.Monitor) error) error {
	m, err := monitor.New(q)
	if err != nil {
		return err
	}
	defer m.Close()
	return use(m)
}

// explainDenial is for an error from connecting, when a user who may only read finds no streams.
func explainDenial(err error) error {
	if errors.Is(err, queue.ErrDenied) {
		return fmt.Errorf("%w: if the cluster is new, run jobctl init as a user who may create streams", err)
	}
	return err
}
