package crash

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"sync"
	"time"

	"github.com/wordmill/wordmill/internal/protocol/client"
	"github.com/wordmill/wordmill/internal/protocol/lifecycle"
	"github.com/wordmill/wordmill/internal/queue"
)

// role is what a process does.
type role string

const (
	submitter role = "submit"
	mapper    role = "map"
	reducer   role = "reduce"
	sweeper   role = "sweep"
	// badMapper and badReducer have their scenario's defect.
	badMapper  role = "bad map"
	badReducer role = "bad reduce"
)

// operation is one request to the queue or the store. It has the same name in
// every run, however the processes interleave.
type operation struct {
	role   role
	name   string
	writes bool
	// nth tells apart a process's requests of one name.
	nth int
}

// effect is what a fault does to a process at an operation.
type effect string

const (
	none effect = ""
	// diesBefore and diesAfter kill the process. Either way it gets no reply.
	diesBefore effect = "dies before"
	diesAfter  effect = "dies after"
	// repeats loses the reply only, so that the request takes effect twice.
	repeats effect = "repeats"
	// freezes holds the whole process until its job is over and OUT is another's.
	freezes effect = "freezes before"
)

// fault is one effect at one operation.
type fault struct {
	operation
	effect effect
}

func (f fault) String() string { return fmt.Sprintf("%s %s %s %d", f.role, f.effect, f.name, f.nth) }

var errDead = errors.New("the process is dead")

// process is a queue connection and a store of its own, whose every request
// passes through admit. Once dead it changes nothing, whatever its goroutines try.
type process struct {
	lifecycle.System
	world *world
	role  role
	// ctx ends when the process dies or is told to stop.
	ctx  context.Context
	stop context.CancelFunc
	// faulted is closed once the fault has been injected, and exited once the process has returned.
	faulted, exited chan struct{}

	mu      sync.Mutex
	fault   fault
	done    []operation
	seen    map[string]int
	dead    bool
	thawing chan struct{}
}

// spawn runs a process until main returns.
func (w *world) spawn(r role, lease time.Duration, main func(*process)) *process {
	p := &process{world: w, role: r, seen: map[string]int{}, faulted: make(chan struct{}), exited: make(chan struct{})}
	p.ctx, p.stop = context.WithCancel(context.Background())
	p.Store = gatedStore{w.files, p}
	w.enlist(p)
	go func() {
		defer close(p.exited)
		q, err := queue.Open(p.ctx, queue.Config{InProcess: p, Lease: lease})
		if err != nil {
			if p.ctx.Err() == nil {
				w.t.Errorf("%s: %v", r, err)
			}
			return
		}
		defer q.Close()
		// A dead process must not sit out its timeouts.
		defer context.AfterFunc(p.ctx, func() {
			if p.isDead() {
				q.Close()
			}
		})()
		p.Queue = q
		p.arm()
		main(p)
	}()
	return p
}

// arm gives the run's fault to the first process of its role. Opening the queue is not swept: it only reads.
func (p *process) arm() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fault, p.done, p.seen = p.world.takeFault(p), nil, map[string]int{}
}

func (p *process) client() client.Client {
	return client.Client{System: p.System, Scratch: p.world.scratch, SpillDir: p.world.spillDir}
}

// varying matches what differs from run to run: IDs, digests, attempts and upload records.
var varying = regexp.MustCompile(`\d{8}-\d{6}-[a-z0-9]{10}|[0-9a-f]{16,}|[A-Z2-7]{26}`)

// admit says what becomes of a request. It blocks while the process is frozen.
func (p *process) admit(name string, writes bool) effect {
	name = varying.ReplaceAllString(name, "X")
	p.mu.Lock()
	p.seen[name]++
	op, result := operation{p.role, name, writes, p.seen[name]}, none
	p.done = append(p.done, op)
	switch {
	case p.dead:
		result = diesBefore
	case op == p.fault.operation:
		result = p.fault.effect
		p.dead = result == diesBefore || result == diesAfter
		if result == freezes {
			p.thawing = make(chan struct{})
		}
		if result != diesAfter {
			p.markFaulted()
		}
	}
	thawing := p.thawing
	p.mu.Unlock()
	if thawing != nil {
		<-thawing
	}
	return result
}

// markFaulted makes the fault known, once the operation has had what effect it is to have.
func (p *process) markFaulted() {
	if p.fault.effect == diesBefore || p.fault.effect == diesAfter {
		p.stop()
	}
	close(p.faulted)
}

func (p *process) isDead() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.dead
}

func (p *process) wasFrozen() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.thawing != nil
}

// thaw wakes a frozen process, and spares one that the fault has not reached yet.
func (p *process) thaw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.fault.operation = (operation{}); p.thawing != nil && !isClosed(p.thawing) {
		close(p.thawing)
	}
}

func (p *process) operations() []operation {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.done
}

func isClosed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
