package setup

import (
	"context"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/client"
	"github.com/wordmill/wordmill/internal/protocol/lifecycle"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/store"
)

// FetchJob copies the result of the job that has an ID or a key from scratch to a local folder.
func (s Services) FetchJob(ctx context.Context, q *queue.Queue, idOrKey, folder string, overwrite bool, outage *Outage) (job.Status, error) {
	to, err := job.ParseLocation(folder)
	if err != nil || to.IsS3() || folder == "" || folder == "-" {
		return job.Status{}, Invalidf("a result is fetched to a local folder, and %q is not one", folder)
	}
	status, err := q.Find(ctx, idOrKey)
	if err != nil {
		return status, err
	}
	files, err := s.OpenStore("", ClientPatience, outage)
	if err != nil {
		return status, err
	}
	defer CloseStore(files)
	files.Local = store.Folders{}
	return status, client.Client{System: lifecycle.System{Queue: q, Store: files}}.Fetch(ctx, status, to, overwrite)
}
