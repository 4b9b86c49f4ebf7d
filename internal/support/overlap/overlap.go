// Package overlap runs steps at the same time, to save the round trips between them.
package overlap

import (
	"cmp"
	"context"
	"sync"

	"github.com/wordmill/wordmill/internal/support/panics"
)

// Run starts all the steps at once, and returns when all have. The outcome is as if they had run
// in order: a step that fails cancels those after it, and the error is that of the first that failed.
func Run(ctx context.Context, steps ...func(context.Context) error) error {
	errs := make([]error, len(steps))
	var running sync.WaitGroup
	for i, step := range steps {
		own := ctx
		later, cancelLater := context.WithCancel(own)
		defer cancelLater()
		running.Go(func() {
			if errs[i] = panics.Catch(func() error { return step(own) }); errs[i] != nil {
				cancelLater()
			}
		})
		ctx = later
	}
	running.Wait()
	return cmp.Or(errs...)
}
