package wordmill

import (
	"context"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/report"
	"github.com/wordmill/wordmill/internal/protocol/setup"
	"github.com/wordmill/wordmill/internal/store"
)

// checkReport refuses a bad Job.Report before anything is counted. The listing checks it against the input.
func (r *run) checkReport() (err error) {
	if r.job.Report == "" {
		return nil
	}
	path, _ := job.ParseLocation(r.job.Report) // NewFile explains a path that is not valid.
	if path, out := store.ResolveLinks(path), store.ResolveLinks(r.request.Out); out != "" && (path.Within(out) || path != "" && out.Within(path)) {
		return setup.Invalidf("--report %s and OUT overlap, but OUT may hold only the result: put the report beside it", r.job.Report)
	}
	r.report, err = report.NewFile(r.job.Report, r.job.Overwrite)
	r.request.Report = r.report.Path
	return invalid(err)
}

// writeReport writes the report of a job that has succeeded, if one was asked for.
func (r *run) writeReport(ctx context.Context) error {
	if r.job.Report == "" {
		return nil
	}
	profile, err := r.system.Queue.Profile(ctx, r.status.Spec.ID)
	if err != nil {
		return err
	}
	return r.report.Write(r.status, profile)
}
