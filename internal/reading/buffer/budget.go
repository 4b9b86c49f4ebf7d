// Package buffer bounds the memory whose size the input decides: words, records,
// decompression windows and Parquet pages.
package buffer

import (
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/dustin/go-humanize"
)

// Use is a purpose for memory. A reader has at most one buffer for each.
type Use int

// The uses of memory.
const (
	Window Use = iota
	// ArchiveWindow is the window of an archive, while Window is that of its member.
	ArchiveWindow
	// Member is a member of an archive that must be held whole.
	Member
	// Names is what an archive's reader remembers of the members that it has passed.
	Names
	Record
	// Word is the text that a scanner has not consumed yet.
	Word
	// Repair is a record's copy with its invalid bytes replaced.
	Repair
	Footer
	Page
	// Values is what the values of a page or a record take once they are decoded.
	Values
	Dictionary
	// Groups is the copy of a record that is in several groups.
	Groups
	uses
)

const (
	// reserved is the part of a task's memory that reading may never use.
	reserved = 32 << 20
	// Large is the size past which memory is given back, and not kept for the next file.
	Large = 16 << 20
)

// Allowance is how much of a task's memory its Budget allows. In the smallest task that is just enough for the longest word.
func Allowance(taskMemory int64) int64 { return max(taskMemory-reserved, 0) / 2 }

// Budget tracks the memory that one task uses for reading. It is safe for concurrent use.
type Budget struct {
	*pool
	held [uses]int64
}

// pool is the memory that a Budget and its shares draw on.
type pool struct {
	mutex        sync.Mutex
	limit, total int64
}

// NewBudget returns a Budget of so many bytes.
func NewBudget(limit int64) *Budget { return &Budget{pool: &pool{limit: limit}} }

// Share returns a Budget for a second reader in the same task. Both have their own buffers, within one limit.
func (b *Budget) Share() *Budget { return &Budget{pool: b.pool} }

// ReleaseAll gives back what every use took.
func (b *Budget) ReleaseAll() {
	for use := range uses {
		b.Release(use)
	}
}

// Hold sets how much memory a use has from now on, or returns a ShortError. To shrink, the
// caller drops its buffer before the call. To grow, it allocates after the call.
func (b *Budget) Hold(use Use, bytes int64) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if err := b.check(use, bytes); err != nil {
		return err
	}
	if b.held[use]-bytes >= Large {
		// The garbage collector does not see the tables of counts, so it would free this memory too late.
		debug.FreeOSMemory()
	}
	b.total += bytes - b.held[use]
	b.held[use] = bytes
	return nil
}

// Check returns the error that Hold would return, and changes nothing.
func (b *Budget) Check(use Use, bytes int64) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.check(use, bytes)
}

func (b *Budget) check(use Use, bytes int64) error {
	if need := b.total + bytes - b.held[use]; need > b.limit {
		return ShortError{Need: need}
	}
	return nil
}

// Release gives back what a use took.
func (b *Budget) Release(use Use) { _ = b.Hold(use, 0) }

// Resize makes a buffer size bytes long, in its old memory if that is large enough. Its content is not kept.
func (b *Budget) Resize(use Use, buffer *[]byte, size int) error {
	if size > cap(*buffer) {
		*buffer = nil
		b.Release(use)
		// With some room to spare, pages of nearly one size share a buffer.
		capacity := size + size/16
		if err := b.Hold(use, int64(capacity)); err != nil {
			return err
		}
		*buffer = make([]byte, capacity)
	}
	*buffer = (*buffer)[:size]
	return nil
}

// ShortError says that input needs more memory than the task has.
type ShortError struct{ Need int64 }

// TaskMemory is the size of a task whose Budget would cover the need.
func (e ShortError) TaskMemory() int64 { return 2*e.Need + reserved }

func (e ShortError) Error() string {
	// overhead covers the process itself, and the small buffers that have not been reserved yet.
	const overhead = 80 << 20
	return fmt.Sprintf("reading that takes %s: raise --memory to %dMiB (on a cluster, that of the map workers)", humanize.IBytes(uint64(e.Need)), (e.TaskMemory()+overhead)>>20)
}
