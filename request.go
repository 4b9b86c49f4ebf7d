package wordmill

import (
	"cmp"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/client"
	"github.com/wordmill/wordmill/internal/protocol/setup"
)

// maxLabel bounds the settings that are free text, since every task reads them with the job's status.
const maxLabel = 1024

// request checks the job's settings, and translates them for the client.
func (j Job) request() (client.Request, error) {
	r := client.Request{Name: j.Name, Key: j.Key, Overwrite: j.Overwrite, SplitSize: j.SplitSize}
	if j.Timeout != 0 {
		r.Deadline = time.Now().Add(j.Timeout).UTC()
	}
	// A step may look at what the earlier ones have set.
	for _, set := range []func(*client.Request) error{j.setOut, j.setInputs, j.setReading, j.setCounting, j.setWriting, j.setReducers} {
		if err := set(&r); err != nil {
			return r, err
		}
	}
	spec := job.Spec{Reading: r.Reading, Counting: r.Counting, Writing: r.Writing, Reducers: r.Reducers}
	err := cmp.Or(invalid(spec.Check()), j.checkRunning())
	if err == nil {
		err = j.attachLists(&r)
	}
	return r, err
}

func (j Job) setOut(r *client.Request) (err error) {
	switch {
	case j.Out == "" && j.Writer == nil:
		return setup.Invalidf("OUT is missing: give a local folder or s3://bucket/prefix")
	case j.Out != "" && j.Writer != nil:
		return setup.Invalidf("the result goes to one place: set either Job.Out or Job.Writer")
	case j.Out == "-":
		return setup.Invalidf(`Job.Out cannot be "-": set Job.Writer to os.Stdout`)
	case j.Out == "":
		return nil
	}
	r.Out, err = parseLocation(j.Out)
	return err
}

func parseLocation(text string) (job.Location, error) {
	location, err := job.ParseLocation(text)
	return location, invalid(err)
}

func (j Job) setWriting(r *client.Request) error {
	switch {
	case j.MinCount < 0:
		return setup.Invalidf("--min-count cannot be negative")
	case j.Top < 0:
		return setup.Invalidf("--top cannot be negative")
	case j.Sort != "" && j.Sort != ByWord && j.Sort != ByCount:
		return setup.Invalidf("--sort %.40q is unknown", j.Sort)
	}
	r.Writing = job.Writing{MinCount: uint64(j.MinCount), Top: uint64(j.Top), Ranked: j.Top > 0 && j.Sort != ByWord || j.Sort == ByCount}
	r.Writing.ExpectNone = j.ExpectNone
	if j.Format != TSV {
		r.Writing.Format = job.LineFormat(j.Format)
	}
	if j.Compress != Uncompressed {
		r.Writing.Compress = job.PartCodec(j.Compress)
	}
	if j.Format == Parquet && j.Compress == "" {
		r.Writing.Compress = job.SnappyParts
	}
	return nil
}

// setReducers leaves the request's number at zero if the planner is to choose it.
func (j Job) setReducers(r *client.Request) error {
	switch {
	case j.Reducers != 0 && j.Reducers != AutoReducers:
		r.Reducers = j.Reducers
	case j.Reducers == 0 && !r.Writing.Ranked: // a ranking is one file however many reducers there are
		r.Reducers = 1
	}
	if j.Format == Parquet && j.Writer != nil && !r.Writing.Ranked && r.Reducers != 1 {
		return setup.Invalidf("several Parquet files cannot be joined on standard output: leave out --reducers, or give a folder as OUT")
	}
	return nil
}

// checkRunning checks the settings that say where and for how long the job runs.
func (j Job) checkRunning() error {
	switch {
	case !j.embedded() && j.Cluster.Scratch == "":
		return setup.Invalidf("--nats needs --scratch, such as s3://wordmill/scratch")
	case j.Key != "" && j.embedded():
		return setup.Invalidf("--key needs --nats, because keys are stored in NATS")
	case j.Timeout < 0:
		return setup.Invalidf("--timeout must be positive")
	case j.SplitSize < 0 || j.Memory < 0:
		return setup.Invalidf("--split-size and --memory cannot be negative")
	case len(j.Name) > maxLabel || len(j.Key) > maxLabel:
		return setup.Invalidf("--name and --key may be %d bytes at most", maxLabel)
	}
	return nil
}

// embedded reports whether the job runs in this process.
func (j Job) embedded() bool { return j.Cluster.NATS == "" }

// invalid makes an error, which may be nil, match ErrInvalid.
func invalid(err error) error {
	if err == nil {
		return nil
	}
	return setup.WithKind(err, ErrInvalid)
}
