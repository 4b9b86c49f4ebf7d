package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/cli"
	"github.com/wordmill/wordmill/internal/presenting/printable"
	"github.com/wordmill/wordmill/internal/protocol/setup"
	"github.com/wordmill/wordmill/internal/queue"
)

var errWaitOver = errors.New("the servers were not ready within --wait")

type initCommand struct {
	output
	Wait time.Duration `placeholder:"DURATION" help:"Wait this long, such as 5m, for servers that are still starting."`
}

// layout is what exists once init is done.
type layout struct {
	Streams   []string     `json:"streams"`
	Consumers []string     `json:"consumers"`
	Scratch   job.Location `json:"scratch"`
}

func (c *initCommand) Run(ctx context.Context, f *flags, streams cli.Streams) error {
	if c.Wait < 0 {
		return cli.Usagef("--wait must be positive")
	}
	scratch, err := f.ScratchLocation()
	if err != nil {
		return err
	}
	if scratch == "" {
		return cli.Usagef("init needs --scratch or WORDMILL_SCRATCH, such as s3://wordmill/scratch")
	}
	if err := c.declare(ctx, f.Services, cli.NewDisplay(streams.Progress, false)); err != nil {
		return err
	}

	made := layout{Streams: []string{queue.TaskStream, queue.StateStream, queue.HistoryStream}, Scratch: scratch}
	for _, lane := range queue.Lanes(job.MapWorker, job.ReduceWorker) {
		made.Consumers = append(made.Consumers, lane.Consumer())
	}
	if c.JSON {
		return cli.PrintJSON(streams.Out, made)
	}
	_, err = fmt.Fprintf(streams.Out, "Ready\n  streams    %s\n  consumers  %s\n  scratch    %s\n",
		strings.Join(made.Streams, ", "), strings.Join(made.Consumers, ", "), printable.Text(string(scratch)))
	return err
}

func (c *initCommand) declare(ctx context.Context, services setup.Services, display *cli.Display) (err error) {
	patience, natsOutage, storeOutage := setup.ClientPatience, display.Outage("NATS"), display.Outage("the store")
	if c.Wait > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, c.Wait, errWaitOver)
		defer cancel()
		patience = 0
		defer func() {
			if err != nil && errors.Is(context.Cause(ctx), errWaitOver) {
				err = fmt.Errorf("%w: %s", errWaitOver, cmp.Or(natsOutage.Cause(), storeOutage.Cause(), "no answer came"))
			}
		}()
	}
	files, err := services.OpenStore("", patience, storeOutage)
	if err != nil {
		return err
	}
	q, err := services.OpenQueue(ctx, "jobctl", patience, natsOutage)
	if err != nil {
		return err
	}
	defer q.Close()
	return files.MakeBucket(ctx, files.Scratch)
}
