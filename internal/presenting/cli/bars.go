package cli

import (
	"fmt"
	"io"
	"sync/atomic"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// bars draws a bar for each stage. It starts on first use, so that a job which
// ends very quickly draws nothing.
type bars struct {
	out      io.Writer
	progress *mpb.Progress
	all      []*bar
}

// toMargin starts each line, since the echo of a key such as ^C moves the cursor.
const toMargin = "\r"

type bar struct {
	*mpb.Bar
	stage atomic.Pointer[stage]
}

func (b *bars) show(s stage) {
	const width = 30
	if b.progress == nil {
		b.progress = mpb.New(mpb.WithOutput(b.out))
	}
	if n := len(b.all); n == 0 || b.all[n-1].stage.Load().Name != s.Name {
		if n > 0 {
			b.all[n-1].finish()
		}
		next := new(bar)
		next.stage.Store(&s)
		// With no total, a bar stays open at 100% until it is told otherwise.
		next.Bar = b.progress.AddBar(0, mpb.BarWidth(width), mpb.BarRemoveOnComplete(),
			mpb.PrependDecorators(decor.Name(fmt.Sprintf("%s%-6s", toMargin, s.Name))),
			mpb.AppendDecorators(decor.Any(next.describe)))
		next.SetTotal(100, false)
		b.all = append(b.all, next)
	}
	last := b.all[len(b.all)-1]
	last.stage.Store(&s)
	last.SetCurrent(int64(s.Percent))
}

func (b *bar) describe(decor.Statistics) string {
	if s := b.stage.Load(); s != nil {
		return fmt.Sprintf("%3d%%  %s", s.Percent, s.details())
	}
	return "done"
}

func (b *bar) finish() {
	b.stage.Store(nil)
	b.SetCurrent(100)
}

// println writes above the bars.
func (b *bars) println(line string) {
	out := b.out
	if b.progress != nil {
		out = b.progress
	}
	_, _ = fmt.Fprintln(out, toMargin+line)
}

func (b *bars) close() {
	for _, bar := range b.all {
		bar.Abort(true)
	}
	if b.progress != nil {
		b.progress.Wait()
		_, _ = io.WriteString(b.out, toMargin)
	}
}
