package job

import (
	"time"
)

// What is in this file is only shown to people. Nothing is decided by it, and any of it may be lost.

// Outcome is what became of an attempt.
type Outcome string

// The outcomes. An attempt whose worker died never gets past Started.
const (
	Started    Outcome = "started"
	Committed  Outcome = "committed"
	Outrun     Outcome = "outrun" // A duplicate attempt committed first.
	HandedBack Outcome = "handed-back"
	Stopped    Outcome = "stopped" // The job ended.
	Faulted    Outcome = "failed"
	// Lagging does not end an attempt. It says that a backup was asked for.
	Lagging Outcome = "lagging"
)

// Event is the start or the end of an attempt, or its request for a backup.
type Event struct {
	Task    Task    `json:"task"`
	Attempt Attempt `json:"attempt"`
	Worker  string  `json:"worker"`
	Outcome Outcome `json:"outcome"`
	Cause   string  `json:"cause,omitempty"`
	// Took and Bytes, of the task's input, are set at the end.
	Took  time.Duration `json:"took,omitempty"`
	Bytes int64         `json:"bytes,omitempty"`
}
