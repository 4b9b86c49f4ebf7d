package mapper

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/support/panics"
)

// failureGrace is how long to wait for the exit status of a mapper that has failed.
const failureGrace = 500 * time.Millisecond

// run is one process of a Program, with our ends of its pipes.
type run struct {
	stdin, stdout, stderr *os.File
	// stderrWriter is the mapper's end of standard error, to which the end mark is written.
	stderrWriter *os.File
	// kill ends the process and all that it started.
	kill func()
	// exited is closed once exit is set.
	exited chan struct{}
	exit   error
}

// Run starts the program, lets feed scan texts into it, and hands what it prints
// to sink, from another goroutine. When Run returns, the program and its children
// have been killed, and sink is no longer in use. It returns the counters that the program reported.
func (p Program) Run(ctx context.Context, feed func(context.Context, words.Scanner) error, sink words.Sink) (job.MapperCounters, error) {
	r, err := p.start()
	if err != nil {
		return job.MapperCounters{}, fmt.Errorf("the mapper %q cannot start: %w", p.name, err)
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	// failOn ends the run if work returns an error or panics.
	failOn := func(work func() error) {
		if err := panics.Catch(work); err != nil {
			fail(err)
		}
	}

	var watch watchdog
	var stderr errorLog
	endMark := rand.Text() + "\n"
	var listening, working sync.WaitGroup
	listening.Go(func() {
		defer closeAll(r.stderr)
		failOn(func() error {
			stderr.read(r.stderr, endMark, &watch)
			return nil
		})
	})
	working.Go(func() { failOn(func() error { return r.feed(ctx, feed, &watch) }) })
	working.Go(func() { failOn(func() error { return p.readCounts(watchedPipe{r.stdout, &watch}, sink) }) })
	working.Go(func() {
		if <-r.exited; r.exit != nil {
			fail(misbehaviorError("failed: " + r.exit.Error()))
		}
	})
	go failOn(func() error { return watch.watch(ctx, p.Timeout, r.exited) })

	// Closing the pipes ends our reads and writes, even if a child has left the process group.
	stop := sync.OnceFunc(func() {
		r.kill()
		closeAll(r.stdin, r.stdout)
	})
	context.AfterFunc(ctx, stop)
	working.Wait()
	err = context.Cause(ctx)
	stop()
	// A child that has left the process group may hold standard error open for ever. The
	// mark ends the reading after all that the mapper wrote, where a time limit could lose counters.
	_, _ = r.stderrWriter.WriteString(endMark)
	closeAll(r.stderrWriter)
	listening.Wait()

	if _, mappersFault := errors.AsType[misbehaviorError](err); mappersFault {
		err = fmt.Errorf("the mapper %q %w%s", p.name, err, stderr.describe())
	}
	return stderr.counters, err
}

// misbehaviorError is a failure that the mapper caused. Its text continues a sentence that starts with the mapper's name.
type misbehaviorError string

func (m misbehaviorError) Error() string { return string(m) }

func (r *run) feed(ctx context.Context, feed func(context.Context, words.Scanner) error, watch *watchdog) error {
	lines := newLineWriter(watchedPipe{r.stdin, watch})
	err := feed(ctx, lines)
	if errors.Is(err, errNotReading) {
		// If it has failed, its exit status says more than a broken pipe.
		select {
		case <-ctx.Done():
		case <-time.After(failureGrace):
		}
		return errNotReading
	}
	if err != nil {
		return err
	}
	// A mapper can always leave the last pipeful unread without being noticed. Reporting
	// a failed flush would therefore make the result depend on timing.
	if lines.Flush() == nil {
		watch.waiting.Add(1)
	}
	_ = r.stdin.Close()
	return nil
}

func (p Program) start() (_ *run, err error) {
	var pipes [3]struct{ reader, writer *os.File }
	for i := range pipes {
		if err == nil {
			pipes[i].reader, pipes[i].writer, err = os.Pipe()
		}
	}
	r := &run{stdin: pipes[0].writer, stdout: pipes[1].reader, stderr: pipes[2].reader, stderrWriter: pipes[2].writer, exited: make(chan struct{})}
	command := exec.Command(p.path, p.args...)
	command.Dir, command.Env = p.dir, p.env
	command.Stdin, command.Stdout, command.Stderr = pipes[0].reader, pipes[1].writer, pipes[2].writer
	if err == nil {
		started := make(chan error)
		go r.supervise(command, started)
		err = <-started
	}
	closeAll(pipes[0].reader, pipes[1].writer)
	if err != nil {
		closeAll(r.stdin, r.stdout, r.stderr, r.stderrWriter)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOEXEC) {
		err = fmt.Errorf("%w: its first line must name an interpreter that exists, such as #!/usr/bin/env python3, and must end in LF, not CRLF", err)
	}
	return r, err
}

// supervise starts the mapper and waits for it. It stays on one thread, because
// Linux kills the mapper when the thread that started it ends.
func (r *run) supervise(command *exec.Cmd, started chan<- error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := panics.Catch(func() (err error) {
		r.kill, err = startGroup(command)
		return err
	})
	if started <- err; err == nil {
		r.exit = panics.Catch(command.Wait)
		close(r.exited)
	}
}

func closeAll(files ...io.Closer) {
	for _, file := range files {
		_ = file.Close()
	}
}
