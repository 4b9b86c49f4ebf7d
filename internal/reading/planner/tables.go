package planner

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/lakehouse"
	"github.com/wordmill/wordmill/internal/reading/pathfilter"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/support/panics"
)

// tables collects the folders that may be tables with a log. They are opened only once all is
// listed, because on S3 a table's files may come before its log, and a look at every folder would be slow.
//
// All its locations have the links among their folders resolved, since a link may lead into a table.
type tables struct {
	// candidates are such folders. The value says that one has lakehouse.IcebergData.
	candidates map[job.Location]bool
	// inputs are the folders that were listed and the Parquet files that were named, by location. listing is the latest folder.
	inputs  map[job.Location][]*tableInput
	listing job.Location
	// lastFolder is that of the latest Parquet file as it was listed, and lastResolved is where that leads.
	lastFolder, lastResolved job.Location
}

type tableInput struct {
	// selector is nil for a file.
	selector *pathfilter.Selector
	// hasStale and hasCurrent say which files of a table it holds.
	hasStale, hasCurrent bool
}

// parentOf returns the folder that holds a location, with no separator at its end unless it is a root. Above that is "".
func parentOf(at job.Location) job.Location {
	if !at.IsS3() {
		if parent := job.Location(filepath.Dir(string(at))); parent != at && filepath.IsAbs(string(at)) {
			return parent
		}
	} else if _, key := at.BucketKey(); key != "" {
		return at[:len(at.Folder())-len("/")]
	}
	return ""
}

func (t *tables) noteFolder(folder job.Location, s pathfilter.Selector) {
	t.listing, t.inputs[folder] = folder, append(t.inputs[folder], &tableInput{selector: &s})
}

// noteEntry takes a folder that ends with a separator.
func (t *tables) noteEntry(folder job.Location, name string) {
	if lakehouse.IsLog(name) {
		t.noteCandidate(store.ResolveLinks(parentOf(folder+job.Location(name))), false)
	}
}

func (t *tables) noteCandidate(folder job.Location, hasData bool) {
	t.candidates[folder] = t.candidates[folder] || hasData
}

// resolve leaves the file's own name as it is, because a table's files may be links to a cache.
func (t *tables) resolve(file job.Location) job.Location {
	if file.Folder() != t.lastFolder {
		t.lastFolder, t.lastResolved = file.Folder(), store.ResolveLinks(parentOf(file))
	}
	return t.lastResolved.Join(file.Base())
}

// noteParquet makes a candidate of each folder above a file whose names the listing does not see.
func (t *tables) noteParquet(listed job.Location, named bool) {
	isNewFolder := listed.Folder() != t.lastFolder
	at := t.resolve(listed)
	if named {
		t.listing, t.inputs[at] = at, append(t.inputs[at], new(tableInput))
	}
	if !isNewFolder && !named {
		return
	}
	for folder := parentOf(at); folder != ""; at, folder = folder, parentOf(folder) {
		if hasData := at.Base() == lakehouse.IcebergData; hasData || !folder.Within(t.listing) {
			t.noteCandidate(folder, hasData)
		}
	}
}

// open returns the candidates that are tables.
func (t *tables) open(ctx context.Context, files store.Store) (map[job.Location]*lakehouse.Table, error) {
	opened := map[job.Location]*lakehouse.Table{}
	var adding sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(inspectionsAtOnce)
	for folder, hasData := range t.candidates {
		group.Go(func() error {
			return panics.Catch(func() error {
				table, err := lakehouse.Open(ctx, files, folder, hasData)
				adding.Lock()
				defer adding.Unlock()
				if table != nil {
					opened[folder] = table
				}
				return err
			})
		})
	}
	return opened, group.Wait()
}

// keepCurrentRows leaves in the listing only those of a table's files that its log names.
func (l *lister) keepCurrentRows(ctx context.Context) error {
	if l.tables.lastFolder == "" {
		return nil
	}
	opened, err := l.tables.open(ctx, l.store)
	if len(opened) == 0 || err != nil {
		return err
	}
	// A file is taken off its table's list once it is seen.
	err = l.listing.rewrite(func(file *listed) (keep bool, _ error) {
		resolved := l.tables.resolve(file.Location)
		root := parentOf(resolved)
		for root != "" && opened[root] == nil {
			root = parentOf(root)
		}
		name, _ := resolved.Below(root)
		switch _, kind := lakehouse.RootOf(name); {
		case root == "":
			return true, nil
		case kind != "":
			return !l.spec.Filter.Hidden, nil // Without that flag, only an input that names the log can have led there.
		case !l.listing.identifier.Expect(file.File).ReadsRanges:
			return true, nil
		case opened[root].Refusal != nil:
			return false, opened[root].Refusal
		}
		partition, isCurrent := opened[root].Files[name]
		if delete(opened[root].Files, name); resolved != file.Location {
			partition = string(job.Location(name).Folder()) + partition
		}
		file.Partition, file.InTable = partition, opened[root].HasAny(l.spec.Reading.FieldList())
		for at := resolved; at != root; at = parentOf(at) {
			for _, in := range l.tables.inputs[at] {
				in.hasStale, in.hasCurrent = in.hasStale || !isCurrent, in.hasCurrent || isCurrent
			}
		}
		return isCurrent, nil
	})
	if err != nil {
		return err
	}
	for _, at := range slices.Sorted(maps.Keys(l.tables.inputs)) {
		if in := l.tables.inputs[at][0]; in.hasStale && !in.hasCurrent {
			return fmt.Errorf("input %s %w that its Delta Lake table still has: give the table's own folder", at, ErrNoFiles)
		}
	}
	for _, root := range slices.Sorted(maps.Keys(opened)) {
		for _, name := range slices.Sorted(maps.Keys(opened[root].Files)) {
			file := job.File{Location: root.Join(name), InTable: opened[root].HasAny(l.spec.Reading.FieldList()), Partition: opened[root].Files[name]}
			if err := l.addUnlisted(ctx, root, file); err != nil {
				return err
			}
		}
	}
	return nil
}

// addUnlisted is for a current file of a table that the listing lacks. If an input asks for it, it is either lost or was written just now.
func (l *lister) addUnlisted(ctx context.Context, root job.Location, file job.File) error {
	for folder := parentOf(file.Location); folder != ""; folder = parentOf(folder) {
		for _, in := range l.tables.inputs[folder] {
			name, _ := file.Location.Below(folder)
			if in.selector == nil || !in.selector.Reads(name) {
				continue
			}
			object, err := l.store.Stat(ctx, file.Location)
			if err != nil {
				return fmt.Errorf("the Delta Lake table %s is not complete, since its log names a file that cannot be read: %w", root, err)
			}
			file.Size, file.Version = object.Size, object.Version
			return l.addData(ctx, listed{File: file}, l.resolver.Resolve(file.Location))
		}
	}
	return nil
}
