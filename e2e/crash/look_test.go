package crash

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/testenv"
)

func (w *world) write(folder job.Location, files testenv.Files) {
	for name, content := range files {
		must(w.t, w.files.Put(w.t.Context(), folder.Join(name), []byte(content)))
	}
}

// read may be called by any goroutine.
func (w *world) read(folder job.Location) testenv.Files {
	ctx, files := context.Background(), testenv.Files{}
	for object, err := range w.files.List(ctx, folder) {
		var content []byte
		if err == nil && object.Size > 0 {
			var reader io.ReadCloser
			if reader, err = w.files.Open(ctx, object.Location, "", 0, object.Size); err == nil {
				content, err = io.ReadAll(reader)
				_ = reader.Close()
			}
		}
		if err != nil {
			w.t.Error(err)
		}
		name, _ := object.Location.Below(folder)
		files[name] = string(content)
	}
	return files
}

// statuses lists the jobs, oldest first.
func (w *world) statuses() (all []job.Status) {
	for record, err := range w.queue.Statuses(context.Background(), 0) {
		if err != nil {
			w.t.Error(err)
		}
		// A job that changes during the scan comes twice.
		all = slices.DeleteFunc(all, func(s job.Status) bool { return s.Spec.ID == record.Value.Spec.ID })
		all = append(all, record.Value)
	}
	slices.SortFunc(all, func(a, b job.Status) int { return a.Created.Compare(b.Created) })
	return all
}

func (w *world) awaitEnd(id job.ID) (status job.Status) {
	w.t.Helper()
	testenv.Eventually(w.t, "the job ends", func() bool {
		record, err := w.queue.Status(w.t.Context(), id)
		must(w.t, err)
		status = record.Value
		return status.State.Ended()
	})
	return status
}

// awaitClean does something, again and again, until only statuses and results are left.
func (w *world) awaitClean(meanwhile func()) {
	w.t.Helper()
	var left []string
	defer func() {
		if len(left) > 0 {
			w.t.Logf("left behind: %q", left)
		}
	}()
	testenv.Eventually(w.t, "nothing is left behind", func() bool {
		meanwhile()
		if left = w.leftInQueue(); len(left) == 0 {
			left = w.leftInStore()
		}
		return len(left) == 0
	})
}

func (w *world) leftInQueue() (left []string) {
	left = slices.Concat(w.subjects(queue.TaskStream), slices.DeleteFunc(w.subjects(queue.StateStream), func(subject string) bool {
		return !strings.Contains(subject, ".claim.") && !strings.Contains(subject, ".strikes.")
	}))
	for name := range w.js.StreamNames(w.t.Context()).Name() {
		if strings.HasPrefix(name, queue.LedgerStream("")) {
			left = append(left, name)
		}
	}
	return left
}

func (w *world) subjects(name string) []string {
	stream, err := w.js.Stream(w.t.Context(), name)
	must(w.t, err)
	info, err := stream.Info(w.t.Context(), jetstream.WithSubjectFilter(">"))
	must(w.t, err)
	return slices.Collect(maps.Keys(info.State.Subjects))
}

func (w *world) leftInStore() (left []string) {
	folders := []job.Location{w.out}
	var fetchable []job.Location
	for _, status := range w.statuses() {
		if !status.State.Ended() {
			left = append(left, "a job that is "+string(status.State))
		}
		if folders = append(folders, status.Spec.Results()); status.State == job.Succeeded {
			fetchable = append(fetchable, status.Spec.Results())
		}
	}
	for object, err := range w.files.List(w.t.Context(), w.scratch) {
		must(w.t, err)
		if !slices.ContainsFunc(fetchable, object.Location.Within) {
			left = append(left, string(object.Location))
		}
	}
	for _, folder := range folders {
		for name := range w.want() {
			staged, err := w.files.Staged(w.t.Context(), folder.Join(name))
			must(w.t, err)
			for _, handle := range staged {
				left = append(left, "an upload to "+string(handle.Location))
			}
		}
	}
	return left
}
