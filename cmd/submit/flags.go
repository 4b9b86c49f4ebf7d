package main

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/alecthomas/kong"

	"github.com/wordmill/wordmill"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/cli"
	"github.com/wordmill/wordmill/internal/protocol/setup"
)

// standardStream is standard input as an IN, and standard output as OUT.
const standardStream = "-"

type flags struct {
	cli.Common
	Paths []string `arg:"" optional:"" name:"IN... OUT" sep:"none" help:"IN is a file, folder, glob, s3://bucket/prefix, or - for standard input. OUT is a new or empty folder, an S3 prefix, or - for standard output."`

	Input    inputFlags    `embed:"" group:"Input"`
	Counting countingFlags `embed:"" group:"Counting"`
	Output   outputFlags   `embed:"" group:"Output"`
	Job      jobFlags      `embed:"" group:"Job"`

	setup.Services  `group:"Cluster"`
	setup.Resources `group:"Resources"`
}

type jobFlags struct {
	Name      string        `placeholder:"NAME" help:"A name that helps people to find the job in jobctl and on the dashboard."`
	Reducers  reducers      `placeholder:"N|auto" help:"Number of reduce tasks, up to 1024. Each writes one output file, unless the result is sorted by count. With auto, the number follows from the size of the input (default: 1, or auto with --sort count or --top)."`
	SplitSize setup.Size    `placeholder:"SIZE" help:"How much input each map task reads, such as 64MiB (default: chosen from the estimated work and the number of workers)."`
	Overwrite bool          `help:"Replace an earlier result in OUT. The old result stays until the new one is ready, and other files there are never deleted. Also lets --report replace a file that is not a report."`
	Key       string        `placeholder:"KEY" help:"Make the command safe to run again. If a job with this key has the same settings and input, wait for that job or take its result, and start no new one. Needs --nats."`
	Detach    bool          `help:"Print the job's ID and exit without waiting. Needs --nats and an OUT on S3."`
	Timeout   time.Duration `placeholder:"DURATION" help:"Fail the job after this long, such as 30m, even if submit has exited by then."`
	DryRun    bool          `help:"Show what the job would read and how many tasks it would have, but do not run it."`
	JSON      bool          `name:"json" help:"Print the summary as one JSON object on standard output."`
	Quiet     bool          `short:"q" help:"Print no progress and no summary."`
}

// reducers is the value of --reducers: a number, or wordmill.AutoReducers.
type reducers int

func (r *reducers) UnmarshalText(text []byte) error {
	if string(text) == "auto" {
		*r = wordmill.AutoReducers
		return nil
	}
	count, err := strconv.Atoi(string(text))
	if err != nil || count < 1 || count > job.MaxReducers {
		return fmt.Errorf("%q is not a number from 1 to %d, or auto", text, job.MaxReducers)
	}
	*r = reducers(count)
	return nil
}

// Validate is kong's hook. It checks what only a command line can get wrong. The library checks the rest.
func (f *flags) Validate(parsed *kong.Context) error {
	for _, flag := range parsed.Flags() {
		if err := checkNotZero(flag); err != nil {
			return err
		}
	}
	switch {
	case len(f.Paths) < 2:
		return errors.New("give at least one IN and then OUT; to print the counts, give - as OUT")
	case f.Job.JSON && f.printsResult() && !f.Job.DryRun:
		return errors.New("--json and an OUT of - would both write to standard output: give a folder as OUT")
	}
	return nil
}

// positiveFlags says what the flags take whose value must be above zero.
var positiveFlags = map[string]string{
	"top":            "at least 1; --sort count ranks every word",
	"concurrency":    "at least 1",
	"replicas":       "at least 1",
	"mapper-timeout": "positive",
}

// checkNotZero refuses a value that the library would take for "use the default". An empty one often comes
// from an unset shell variable: without --field the JSON itself is counted, and without --key a retry runs twice.
func checkNotZero(flag *kong.Flag) error {
	if !flag.Set {
		return nil
	}
	value := reflect.Indirect(flag.Target)
	if allowed, ok := positiveFlags[flag.Name]; ok && value.Int() <= 0 {
		return fmt.Errorf("--%s must be %s", flag.Name, allowed)
	}
	// An empty flag is the way to turn off a setting that comes from a variable, and an empty name changes nothing.
	if value.Kind() == reflect.String && value.IsZero() && len(flag.Envs) == 0 && flag.Name != "name" {
		return fmt.Errorf("--%s is empty", flag.Name)
	}
	return nil
}

func (f *flags) printsResult() bool {
	return len(f.Paths) > 1 && f.Paths[len(f.Paths)-1] == standardStream
}

// job says what the flags ask for. If OUT is "-", it is left to the caller to set a Writer.
func (f *flags) job(stdin io.Reader) wordmill.Job {
	last := len(f.Paths) - 1
	j := wordmill.Job{
		Inputs: f.Paths[:last], Overwrite: f.Job.Overwrite, Name: f.Job.Name, Key: f.Job.Key, Timeout: f.Job.Timeout,
		Reducers: int(f.Job.Reducers), SplitSize: int64(f.Job.SplitSize), Cluster: wordmill.Cluster(f.Services),
		Concurrency: orZero(f.Concurrency), Memory: int64(f.Memory), SpillDir: f.SpillDir,
	}
	if slices.Contains(j.Inputs, standardStream) {
		j.Reader = stdin
	}
	if !f.printsResult() {
		j.Out = f.Paths[last]
	}
	f.Input.apply(&j)
	f.Counting.apply(&j)
	f.Output.apply(&j)
	return j
}

func orZero[T any](given *T) (value T) {
	if given != nil {
		value = *given
	}
	return value
}
