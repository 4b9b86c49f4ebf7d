package store

import (
	"testing"

	"github.com/wordmill/wordmill/internal/job"
)

func TestRouterPicksByLocation(t *testing.T) {
	main, scratch, local := &S3{}, &S3{}, job.Location(t.TempDir())
	both := Router{Local: Folders{}, S3: main, ScratchS3: scratch, Scratch: "s3://b/scratch"}
	for _, c := range []struct {
		router Router
		at     job.Location
		want   Store
	}{
		{both, local, Folders{}},
		{both, "s3://b/scratch", scratch},
		{both, "s3://b/scratch/job/run", scratch},
		{both, "s3://b/scratch2", main},
		{both, "s3://c/scratch", main},
		{Router{S3: main, Scratch: both.Scratch}, "s3://b/scratch/job/run", main},
	} {
		if got, err := c.router.route(c.at); err != nil || got != c.want {
			t.Errorf("%s went to the wrong store, with the error %v", c.at, err)
		}
	}
}

func TestRouterWithoutLocalRefusesEveryPath(t *testing.T) {
	ctx, root := t.Context(), job.Location(t.TempDir())
	at := root.Join("file")
	allowed, refusing := Router{Local: Folders{}}, Router{S3: &S3{}}
	handle := stage(t, allowed, at, []byte("staged"))

	_, statErr := refusing.Stat(ctx, at)
	_, listErr := listNames(ctx, refusing, root)
	_, openErr := refusing.Open(ctx, at, "", 0, 0)
	_, stageErr := refusing.Stage(ctx, at)
	_, stagedErr := refusing.Staged(ctx, at)
	for _, err := range []error{
		statErr, listErr, openErr, stageErr, stagedErr,
		refusing.Put(ctx, at, nil), refusing.Delete(ctx, at), refusing.DeleteFolder(ctx, root),
		refusing.MakeBucket(ctx, at), refusing.Publish(ctx, handle), refusing.Discard(ctx, handle),
	} {
		wantError(t, err, errNoLocal, string(root))
	}
	wantNames(t, allowed, root)
	check(t, allowed.Publish(ctx, handle))
	wantContent(t, allowed, at, []byte("staged"))
}
