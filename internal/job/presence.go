package job

import (
	"encoding/json"
	"time"
)

// Presence is a worker's answer to a roll call. It is never stored, and an answer may be lost, so no count depends on it.
type Presence struct {
	Name string `json:"name"`
	// Instance is random. Two workers can have the same name, but never the same instance.
	Instance    string `json:"instance"`
	Kinds       []Kind `json:"kinds"`
	Version     string `json:"version"`
	Concurrency int    `json:"concurrency"`
	Tasks       []Task `json:"tasks"`
	Draining    bool   `json:"draining,omitempty"`
	// Latency is the worker's round trip to NATS, if that is known.
	Latency time.Duration `json:"latency,omitempty"`
	// Unready says why the worker cannot do its work at present.
	Unready string `json:"unready,omitempty"`
	// FailedTasks lists the tasks that have failed here for a cause that may be this worker's.
	// Avoids lists the jobs of the recent ones, which the worker leaves to the others.
	FailedTasks []Task `json:"failed_tasks,omitempty"`
	Avoids      []ID   `json:"avoids,omitempty"`
	// TooNew lists the jobs that the worker has lately left for a newer release.
	TooNew []ID `json:"too_new,omitempty"`
	// Lagging lists the tasks that this worker is too slow at.
	Lagging []LaggingTask `json:"lagging,omitempty"`
}

// LaggingTask is a task that needs a backup attempt on another worker, or has been given one.
type LaggingTask struct {
	Task      Task `json:"task"`
	HasBackup bool `json:"has_backup"`
}

// Ready reports whether the worker takes tasks, because it is healthy and is not stopping.
func (p Presence) Ready() bool { return !p.Draining && p.Unready == "" }

// FreeSlots is how many more tasks the worker could run now.
func (p Presence) FreeSlots() int { return max(p.Concurrency-len(p.Tasks), 0) }

// DecodePresence ignores the fields that this release does not know, so that workers of a later one are still seen.
func DecodePresence(data []byte) (Presence, error) {
	var answer envelope[Presence]
	err := json.Unmarshal(data, &answer)
	return answer.Data, err
}
