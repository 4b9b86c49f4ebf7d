package job

// These bound the number of buckets in a sketch. Each takes four bytes of memory, and about one in scratch.
const (
	MinSketchWidth = 64
	MaxSketchWidth = 1 << 22
)

// Sketching describes the first pass of a job that reads its input twice, so as
// to count only the words that can be in its result. See package sketch.
type Sketching struct {
	// Width is the number of buckets. It is a power of two.
	Width int `json:"width"`
	// Seed makes all workers hash alike, and keeps an input from being made to collide.
	Seed uint64 `json:"seed"`
	// SumTasks is zero if the job has no sum phase.
	SumTasks int `json:"sum_tasks,omitempty"`
}

// Prunes reports whether the job leaves out rare words before it counts.
func (s Spec) Prunes() bool { return s.Sketch != Sketching{} }

// LacksDistinct reports whether the job does not know how many different words there are. One that prunes only singles can count those, and an audit counts none.
func (s Spec) LacksDistinct() bool {
	return s.Prunes() && !s.Traits().CanPruneSingles || s.Counting.Audit() != ""
}
