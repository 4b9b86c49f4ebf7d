package input

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/format"
	"github.com/wordmill/wordmill/internal/support/panics"
)

// blocksPerTask is how many blocks of text may be waiting or in use, for each task.
const blocksPerTask = 4

var errPipeIsSpent = errors.New("a map task had to start again, but a pipe cannot be read twice: run the job again, or give it a file")

// SharedPipes lets the map tasks of a job in one process count its pipes as they arrive. One goroutine
// reads the pipes as it would read files, and gives each block of their text to whichever task is free.
//
// That goroutine has the reading memory of all the tasks together. So no input can make
// a task start again with more memory, which would lose the text that the task has taken.
type SharedPipes struct {
	// memory is that of all the tasks together.
	memory  int64
	arrived atomic.Int64

	mutex sync.Mutex
	pipes []*Pipe
	// joined holds the numbers of the tasks that have begun to read.
	joined map[int]bool

	// Any task may take a block from blocks. If a block does not end its text, the same task must take the next one from sequel.
	blocks, sequel chan textBlock
	// A task that has scanned a copy returns it to free. For any other block it sends what it consumed.
	free     chan []byte
	consumed chan int
	// counters and err are set before blocks and sequel are closed.
	counters job.ReadCounters
	err      error
}

// textBlock is the arguments of one call of words.Scanner.Scan.
type textBlock struct {
	text          []byte
	atEnd, isCopy bool
}

// NewSharedPipes prepares for one job, in a process that runs so many tasks at once.
func NewSharedPipes(tasks int, taskMemory int64) *SharedPipes {
	return &SharedPipes{
		memory: int64(tasks) * taskMemory, joined: map[int]bool{},
		blocks: make(chan textBlock, tasks*blocksPerTask), sequel: make(chan textBlock),
		free: make(chan []byte, tasks*blocksPerTask), consumed: make(chan int, 1),
	}
}

// Share takes over the job's pipes, and returns the split that each map task gets.
func (s *SharedPipes) Share(pipes []*Pipe) job.Split {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.pipes = pipes
	return job.Split{{File: pipes[0].file, Piped: true}}
}

// Arrived returns how many bytes of the pipes have been read. It is zero if s is nil.
func (s *SharedPipes) Arrived() int64 {
	if s == nil {
		return 0
	}
	return s.arrived.Load()
}

// memoryFor returns a task's share of the memory for reading the pipes.
func (s *SharedPipes) memoryFor(r Reader, split job.Split) int64 {
	return (bytesAhead+s.readerOfAll(r).allowance(split))/(s.memory/r.Memory) + blocksPerTask*blockSize
}

// readerOfAll turns a task's Reader into the one that reads the pipes.
func (s *SharedPipes) readerOfAll(r Reader) Reader {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	// Nothing is known yet of the pipes after the first.
	r.Memory, r.Frugal = s.memory, len(s.pipes) == 1
	return r
}

// read gives a task's scanner blocks of text until the pipes end. The first
// task to call it starts the reading, and gets the counters of all the pipes.
func (s *SharedPipes) read(ctx context.Context, r Reader, split job.Split, scanner words.Scanner) (_ job.ReadCounters, err error) {
	s.mutex.Lock()
	isFirst, isRepeat := len(s.joined) == 0, s.joined[r.TaskNumber]
	s.joined[r.TaskNumber] = true
	s.mutex.Unlock()
	if isRepeat {
		return job.ReadCounters{}, errPipeIsSpent
	}
	if isFirst {
		// Nothing waits for this goroutine after an error, because a pipe may block for ever.
		readCtx, stop := context.WithCancelCause(ctx)
		defer func() { stop(err) }()
		go func() {
			s.err = panics.Catch(func() error { return s.readAll(readCtx, s.readerOfAll(r), split) })
			close(s.blocks)
			close(s.sequel)
		}()
	}
	if err := s.scanBlocks(ctx, scanner); err != nil || !isFirst {
		return job.ReadCounters{}, err
	}
	return s.counters, nil
}

func (s *SharedPipes) scanBlocks(ctx context.Context, scanner words.Scanner) error {
	for from := s.blocks; ; {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case block, ok := <-from:
			if !ok {
				return s.err
			}
			consumed, err := scanner.Scan(block.text, block.atEnd)
			if err != nil {
				return err
			}
			if block.isCopy {
				s.free <- block.text
			} else {
				s.consumed <- consumed
			}
			if from = s.sequel; block.atEnd {
				from = s.blocks
			}
		}
	}
}

func (s *SharedPipes) readAll(ctx context.Context, r Reader, split job.Split) error {
	for range cap(s.free) {
		s.free <- paddedBuffer(blockSize)
	}
	scanners := &distributor{ctx: ctx, pipes: s, separators: format.TextCuts(r.Spec).Separators, next: s.blocks}
	t := r.newTask(ctx, split, Consumer{Text: scanners})
	for _, pipe := range s.pipes {
		if err := t.readPipe(pipe, &s.arrived); err != nil {
			return err
		}
	}
	s.counters = t.counter.total()
	return nil
}
