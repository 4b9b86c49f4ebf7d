package planner

import (
	"context"

	"github.com/wordmill/wordmill/internal/reading/input"
)

// PipesToShare returns the input if it is nothing but pipes, and is best counted as it arrives. It waits for
// the first bytes to find that out. Otherwise it returns nil, and Upload can still copy the pipes whole.
func (l *Listing) PipesToShare(ctx context.Context) ([]*input.Pipe, error) {
	if !l.HasPipes() {
		return nil, nil
	}
	var pipes []*input.Pipe
	for file, err := range l.all() {
		if err != nil || file.Stream == 0 {
			return nil, err
		}
		pipes = append(pipes, l.streams[file.Stream-1])
	}
	arrived := 0
	for _, pipe := range pipes {
		n, err := pipe.Peek(ctx)
		if err != nil {
			return nil, err
		}
		if arrived += n; arrived < input.PipeHead {
			continue
		}
		if streams, err := pipe.CanStream(ctx, l.spec); !streams {
			return nil, err
		}
		return pipes, nil
	}
	return nil, nil // So little input is quicker to count in one task.
}
