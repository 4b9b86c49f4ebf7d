package setup

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/wordmill/wordmill/internal/protocol/worker"
	"github.com/wordmill/wordmill/internal/support/spill"
)

const (
	defaultMemory = 2 << 30
	// cgroupPercent leaves part of a container's limit to the page cache and the kernel.
	cgroupPercent = 80
	// processMemory is what a process takes besides its tasks: code, connections, and garbage that is not collected yet.
	processMemory = 48 << 20
)

// Resources is what a process may use of its machine.
type Resources struct {
	Concurrency *int   `env:"WORDMILL_CONCURRENCY" placeholder:"N" help:"How many tasks this process runs at once (default: one for each CPU, if there is enough memory)."`
	Memory      Size   `env:"WORDMILL_MEMORY" placeholder:"SIZE" help:"How much memory this process may use (default: 80% of its container's limit, or 2GiB if it has no limit)."`
	SpillDir    string `env:"WORDMILL_SPILL_DIR" placeholder:"DIR" help:"Folder for temporary files: counts that do not fit in memory and, without --nats, all working data (default: the system's temporary folder)."`
}

// Allot divides the resources among a worker's tasks, or says why they are not enough.
func (r Resources) Allot() (worker.Config, error) {
	memory := r.memory()
	fit := int((memory - processMemory) / worker.MinTaskMemory)
	concurrency := max(1, min(runtime.GOMAXPROCS(0), fit))
	if r.Concurrency != nil {
		concurrency = *r.Concurrency
	}
	switch needed := Size(processMemory + concurrency*worker.MinTaskMemory); {
	case concurrency < 1:
		return worker.Config{}, Invalidf("--concurrency must be at least 1")
	case fit < 1 && concurrency == 1:
		return worker.Config{}, Invalidf("%s of memory is too little: --memory must be at least %s", memory, needed)
	case fit < concurrency:
		return worker.Config{}, Invalidf("%s of memory is too little for %d tasks at once: raise --memory to %s, or lower --concurrency",
			memory, concurrency, needed)
	}

	probe, err := spill.Create(r.SpillDir)
	if err != nil {
		return worker.Config{}, err
	}
	host, _ := os.Hostname()
	return worker.Config{
		Name:        fmt.Sprintf("%s-%d", host, os.Getpid()),
		Concurrency: concurrency,
		TaskMemory:  int64(memory-processMemory) / int64(concurrency),
		SpillDir:    r.SpillDir,
	}, probe.Close()
}

// ForTasks is the memory of all the tasks together.
func (r Resources) ForTasks() int64 {
	return max(int64(r.memory())-processMemory, worker.MinTaskMemory)
}

// LimitProcessMemory tells the garbage collector how much memory there is. That
// affects the whole process, so only a command may call it.
func (r Resources) LimitProcessMemory() { debug.SetMemoryLimit(int64(r.memory())) }

func (r Resources) memory() Size {
	if r.Memory != 0 {
		return r.Memory
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		return Size(limit / 100 * cgroupPercent)
	}
	return defaultMemory
}
