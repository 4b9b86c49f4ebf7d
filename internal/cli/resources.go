package cli

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/wordmill/wordmill/internal/spill"
	"github.com/wordmill/wordmill/internal/worker"
)

const (
	defaultMemory = 2 << 30
	// cgroupPercent leaves part of a container's limit to the page cache and the kernel.
	cgroupPercent = 80
	// processMemory is what a process takes besides its tasks: code, connections, the collector's slack.
	processMemory = 48 << 20
)

// Resources is what a process may use of its machine.
type Resources struct {
	Concurrency *int   `env:"WORDMILL_CONCURRENCY" placeholder:"N" help:"Tasks at once in this process (default: its CPUs, if memory allows)."`
	Memory      Size   `env:"WORDMILL_MEMORY" placeholder:"SIZE" help:"Memory for this process (default: 80% of its cgroup limit, else 2GiB)."`
	SpillDir    string `env:"WORDMILL_SPILL_DIR" placeholder:"DIR" help:"Folder for spills and embedded scratch (default: the system's temporary folder)."`
}

// Allot shares the resources out among a worker's tasks, or says why they cannot do.
func (r Resources) Allot() (worker.Config, error) {
	memory := cmp.Or(r.Memory, memoryFromLimit())
	fit := int((memory - processMemory) / worker.MinTaskMemory)
	concurrency := max(1, min(runtime.GOMAXPROCS(0), fit))
	if r.Concurrency != nil {
		concurrency = *r.Concurrency
	}
	switch needed := Size(processMemory + concurrency*worker.MinTaskMemory); {
	case concurrency < 1:
		return worker.Config{}, Usagef("--concurrency must be at least 1")
	case fit < 1 && concurrency == 1:
		return worker.Config{}, Usagef("%s of memory is too little: --memory must be at least %s", memory, needed)
	case fit < concurrency:
		return worker.Config{}, Usagef("%s of memory is too little for %d tasks at once: raise --memory to %s, or lower --concurrency",
			memory, concurrency, needed)
	}

	probe, err := spill.Create(r.SpillDir)
	if err != nil {
		return worker.Config{}, err
	}
	debug.SetMemoryLimit(int64(memory))
	host, _ := os.Hostname()
	return worker.Config{
		Name:        fmt.Sprintf("%s-%d", host, os.Getpid()),
		Concurrency: concurrency,
		TaskMemory:  int64(memory-processMemory) / int64(concurrency),
		SpillDir:    r.SpillDir,
	}, probe.Close()
}

func memoryFromLimit() Size {
	if limit, err := memlimit.FromCgroup(); err == nil {
		return Size(limit / 100 * cgroupPercent)
	}
	return defaultMemory
}
