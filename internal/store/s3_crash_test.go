package store

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

// A crash in the midst of publishing must never look like an aborted upload, which fails its job.
func TestSoakMinIOCrashesWhilePublishing(t *testing.T) {
	testenv.SoakOnly(t)
	const crashes, filesEach = 15, 16
	ctx, server := t.Context(), testenv.StartMinIO(t)
	s := newS3(t, S3Config{Endpoint: server.Endpoint, Region: "us-east-1", AccessKey: server.AccessKey, SecretKey: server.SecretKey})
	root, content, repairs := job.S3Location(server.Bucket(t), ""), []byte("whole"), 0
	fill := func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}
	for crash := range crashes {
		handles, errs := make([]job.Handle, filesEach), make([]error, filesEach)
		for i := range handles {
			handles[i], errs[i] = StageWith(ctx, s, root.Join(fmt.Sprint(crash, "-", i)), fill)
		}
		check(t, errors.Join(errs...))
		var publishing sync.WaitGroup
		for i, handle := range handles {
			publishing.Go(func() { errs[i] = s.Publish(ctx, handle) })
		}
		time.Sleep(time.Duration(2*crash) * time.Millisecond)
		server.Restart(t)
		publishing.Wait()

		for i, err := range errs {
			if _, damaged := errors.AsType[DamagedError](err); damaged {
				repairs++
				upload, restageErr := s.Restage(ctx, handles[i])
				check(t, restageErr)
				check(t, fill(upload))
				handle, finishErr := upload.Finish()
				check(t, finishErr)
				err = errors.Join(s.Publish(ctx, handle), s.Publish(ctx, handles[i]))
			}
			check(t, err)
			wantContent(t, s, handles[i].Location, content)
		}
	}
	t.Logf("%d of %d uploads were damaged", repairs, crashes*filesEach)
}
