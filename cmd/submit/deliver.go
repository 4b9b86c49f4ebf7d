package main

import (
	"context"
	"io"

	"github.com/wordmill/wordmill/internal/client"
)

// deliver brings a finished job's result to OUT.
func (f *flags) deliver(ctx context.Context, j *client.Job, stdout io.Writer) error {
	return j.Deliver(ctx, stdout)
}
