package client

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/destination"
	"github.com/wordmill/wordmill/internal/reading/planner"
	"github.com/wordmill/wordmill/internal/support/overlap"
)

// Plan is a request whose input has been found, ready to be submitted.
type Plan struct {
	// Listing is the input.
	*planner.Listing
	// OnUpload, if set, hears how many bytes of local input have been copied to scratch.
	OnUpload func(done int64)

	client  Client
	request Request
	// release frees the job's reservation of OUT.
	release func()
}

// Prepare lists the input and checks OUT. A client with no queue can only outline the plan, and leaves no trace.
// Any other also makes the bucket of scratch.
func (c Client) Prepare(ctx context.Context, request Request) (_ *Plan, err error) {
	p := &Plan{OnUpload: func(int64) {}, client: c, request: request, release: func() {}}
	spec := p.newSpec("")
	wanted := planner.Request{Inputs: request.Inputs, Stdin: request.Stdin, Out: request.Out, Report: request.Report, SpillDir: c.SpillDir}
	if spec.Embedded {
		wanted.Cores = c.Embedded.Cores
	}
	err = overlap.Run(ctx, func(ctx context.Context) error {
		if request.Key != "" {
			return nil // What OUT holds may be the very result that is asked for.
		}
		return destination.Of(spec, nil, c.Store).Check(ctx)
	}, func(ctx context.Context) (err error) {
		p.Listing, err = planner.List(ctx, c.Store, spec, wanted)
		return err
	}, func(ctx context.Context) error {
		if c.Queue == nil {
			return nil
		}
		return c.Store.MakeBucket(ctx, c.Scratch)
	})
	if err != nil {
		if p.Listing != nil {
			p.Listing.Close()
		}
		return nil, err
	}
	listed := p.Spec()
	p.request.Reading, p.request.Summed, p.request.FoundInFolders = listed.Reading, listed.Summed, listed.FoundInFolders
	return p, nil
}

// Close frees the plan. If the job made a local OUT and left it empty, that goes too.
func (p *Plan) Close() {
	p.Listing.Close()
	p.release()
}

// Outline describes the job that Submit would make if no worker were alive and all pipes were empty.
func (p *Plan) Outline() (job.Spec, error) {
	mapTasks := 0
	for _, err := range p.Splits(p.layout(0)) {
		if err != nil {
			return job.Spec{}, err
		}
		mapTasks++
	}
	return p.sized(p.newSpec(""), mapTasks), nil
}

func (p *Plan) newSpec(id job.ID) job.Spec {
	s := p.request.Spec
	s.ID, s.Edition, s.Embedded, s.Scratch = id, job.CurrentEdition, p.client.Embedded != nil, p.client.Scratch
	s.KeepFirstInputs()
	s.MergeTasks, s.Sketch = 0, job.Sketching{} // These depend on the splits.
	return destination.Choose(s)
}

// sized fills in what follows from the size of the input and the number of its splits.
func (p *Plan) sized(spec job.Spec, mapTasks int) job.Spec {
	spec.Files, spec.InputBytes, spec.MapTasks = p.Files, p.Bytes, mapTasks
	if spec.Reducers == 0 {
		spec.Reducers = p.autoReducers(spec)
	}
	spec.MergeTasks = cmp.Or(min(p.request.MergeTasks, mapTasks), mergeTasks(spec))
	spec.Sketch = p.sketching(spec)
	spec.Lane = cmp.Or(spec.Lane, chooseLane(spec, p.Work()))
	spec.ScratchEstimate = p.estimateScratch(spec)
	return spec
}

func (p *Plan) layout(slots int) planner.Layout {
	return planner.Layout{SplitSize: p.request.SplitSize, Slots: slots}
}

// describeLocal returns the part of a local name that can change the result. Unless the result names the files,
// that is only the suffixes, which say how a file is read, and the partition folders that the job's fields name.
func (p *Plan) describeLocal(file job.File) string {
	name := strings.ToLower(string(file.Location))
	last := path.Ext(name)
	description := path.Ext(strings.TrimSuffix(name, last)) + last
	if counting := p.request.Counting; counting.NamesFiles() {
		description = counting.FileName(file.Location)
	}
	reading := p.request.Reading
	for _, field := range slices.Concat(reading.FieldList(), []string{reading.By}, reading.Consulted()) {
		if value, found := file.PartitionValue(field); found {
			description += fmt.Sprintf(" %q=%q", field, value)
		}
	}
	return description
}
