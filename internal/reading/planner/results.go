package planner

import (
	"context"
	"fmt"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/input"
	"github.com/wordmill/wordmill/internal/result"
)

// earlierResults collects what the input of a job shows of the results in it.
type earlierResults struct {
	// survey describes the folders of the current input. It is nil unless the job sums results.
	survey    result.Survey
	described []result.Described
	// inArchives is how many more files the archives hold than they are.
	inArchives int64
	// lastPlain is the latest folder that has parts but no manifest.
	lastPlain job.Location
}

func (l *lister) sums() bool { return l.spec.Reading.InputFormat == job.CountsInput }

// noteResultEntry records a name in a folder that the input asks for as a whole.
func (l *lister) noteResultEntry(ctx context.Context, folder job.Location, name string) error {
	if !l.sums() {
		return nil
	}
	if l.results.survey.NoteEntry(folder, name); name != result.ManifestName {
		return nil
	}
	manifest, err := result.LoadManifest(ctx, l.store, folder+result.ManifestName)
	l.results.survey.NoteManifest(folder, manifest)
	return err
}

// refusePart keeps a job from counting the numbers in a result as words.
func (l *lister) refusePart(ctx context.Context, at job.Location) error {
	folder := at.Folder()
	if !l.spec.Reading.IsGuessed() || !strings.HasPrefix(at.Base(), "part-") || folder == l.results.lastPlain {
		return nil
	}
	if _, err := l.store.Stat(ctx, folder+result.ManifestName); err == nil {
		return input.RefuseResult(folder)
	}
	l.results.lastPlain = folder
	return nil
}

// surveyArchive checks the results in an archive as those in a folder.
func (l *lister) surveyArchive(ctx context.Context, file job.File) error {
	survey, members, err := input.SurveyArchive(ctx, l.spec, file, input.Opener(ctx, l.store, l.spec, file))
	if err != nil {
		return err
	}
	l.results.inArchives += members - 1
	if err := l.checkResults(survey); err != nil {
		return fmt.Errorf("%w. An archive must be unpacked for that", err)
	}
	return nil
}

func (l *lister) checkResults(survey result.Survey) error {
	described, err := survey.Check()
	l.results.described = append(l.results.described, described...)
	return err
}
