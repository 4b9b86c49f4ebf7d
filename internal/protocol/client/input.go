package client

import (
	"context"
	"iter"

	"github.com/wordmill/wordmill/internal/job"
)

// provideInput puts the input where the map tasks can read it, and returns their splits.
func (p *Plan) provideInput(ctx context.Context, spec job.Spec, slots func() int) (iter.Seq2[job.Split, error], error) {
	c := p.client
	if spec.Traits().CanStream && p.request.SplitSize == 0 {
		pipes, err := p.PipesToShare(ctx)
		if err != nil {
			return nil, err
		}
		if pipes != nil {
			return repeatSplit(c.Embedded.Pipes.Share(pipes), c.Embedded.Cores), nil
		}
	}
	if err := p.Upload(ctx, c.Store, spec.ID, p.OnUpload); err != nil {
		return nil, err
	}
	return p.Splits(p.layout(slots())), nil
}

func repeatSplit(split job.Split, times int) iter.Seq2[job.Split, error] {
	return func(yield func(job.Split, error) bool) {
		for range times {
			if !yield(split, nil) {
				return
			}
		}
	}
}

// withPipedBytes adds to a job's progress the bytes of shared pipes, which belong to no one task.
func (c Client) withPipedBytes(show func(Progress)) func(Progress) {
	return func(p Progress) {
		if p.Name == job.Map {
			p.Done += c.Pipes().Arrived()
		}
		show(p)
	}
}
