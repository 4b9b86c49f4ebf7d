package lakehouse

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/store"
)

// action is one line of a commit, or one row of a checkpoint, as the Delta Transaction Log Protocol describes it.
type action struct {
	Add, Remove *fileAction
	Protocol    *protocol
	MetaData    *metaData
}

type metaData struct {
	Configuration map[string]string
	SchemaString  string
}

type fileAction struct {
	// Path is a URI, which is usually relative to the table.
	Path string
	// PartitionValues has "" for a null.
	PartitionValues map[string]string
}

type protocol struct {
	MinReaderVersion int
	ReaderFeatures   []string
}

// harmlessFeatures are the reader features that change neither which rows a table has nor how they are stored.
// Column mapping is harmless only until it is turned on.
var harmlessFeatures = []string{"timestampNtz", "vacuumProtocolCheck", "columnMapping"}

// snapshot is the state of a table after some actions.
type snapshot struct {
	files    map[string]string
	protocol protocol
	metaData metaData
}

func (s *snapshot) apply(a action) {
	if a.Protocol != nil {
		s.protocol = *a.Protocol
	}
	if a.MetaData != nil {
		s.metaData = *a.MetaData
	}
	if a.Remove != nil {
		delete(s.files, a.Remove.name())
	}
	if a.Add != nil {
		s.files[a.Add.name()] = a.Add.partition()
	}
}

func (f fileAction) name() string {
	if name, err := url.PathUnescape(f.Path); err == nil {
		return name
	}
	return f.Path
}

// unknownPartition stands for values that a checkpoint has, but that cannot be matched with their names.
const unknownPartition = "?"

// partition spells the values that the file's own folders do not show.
func (f fileAction) partition() (folders string) {
	file := job.File{Location: job.Location(f.name())}
	for _, name := range slices.Sorted(maps.Keys(f.PartitionValues)) {
		if _, shown := file.PartitionValue(name); shown {
			continue
		} else if f.PartitionValues[name] == unknownValue {
			return unknownPartition
		}
		folders += url.PathEscape(name) + "=" + url.PathEscape(f.PartitionValues[name]) + "/"
	}
	return folders
}

// unsupported names what keeps the table from being read, if anything does.
func (s *snapshot) unsupported() string {
	const latestReaderVersion = 3
	features := slices.DeleteFunc(s.protocol.ReaderFeatures, func(name string) bool { return slices.Contains(harmlessFeatures, name) })
	switch mapping := s.metaData.Configuration["delta.columnMapping.mode"]; {
	case slices.Contains(features, "deletionVectors"):
		return "deletion vectors (deletionVectors)"
	case len(features) > 0:
		return fmt.Sprintf("the reader feature %.60q", features[0])
	case mapping != "" && mapping != "none":
		return "column mapping (columnMapping)"
	case s.protocol.MinReaderVersion > latestReaderVersion:
		return fmt.Sprintf("reader version %d", s.protocol.MinReaderVersion)
	}
	for name, partition := range s.files {
		if !fs.ValidPath(name) {
			return fmt.Sprintf("a file outside its folder (%.200s)", name)
		} else if partition == unknownPartition {
			return "null partition values that its folders do not show"
		}
	}
	return ""
}

// logName matches a commit, or one of the parts of a checkpoint. A checkpoint that is named by a UUID has no number of parts.
var logName = regexp.MustCompile(`^(\d{20})\.(?:json|(checkpoint)(?:\.\d{10}\.(\d{10})|(\.[-0-9a-f]{36}))?\.(?:parquet|json))$`)

// logFiles are those that give a table's current state, in order.
type logFiles struct {
	checkpoint, commits []store.Object
	// fault says why they do not.
	fault string
}

func listLog(ctx context.Context, files store.Store, folder job.Location) (log logFiles, _ error) {
	type checkpointID struct{ version, parts int }
	commits, checkpoints, latest := map[int]store.Object{}, map[checkpointID][]store.Object{}, 0
	for object, err := range files.List(ctx, folder) {
		if err != nil {
			return log, err
		}
		name, _ := object.Location.Below(folder)
		match := logName.FindStringSubmatch(name)
		if match == nil {
			continue
		}
		version, _ := strconv.Atoi(match[1])
		parts, _ := strconv.Atoi(cmp.Or(match[3], "1"))
		switch latest = max(latest, version); {
		case match[4] != "":
			return logFiles{fault: `that has the reader feature "v2Checkpoint", which Wordmill cannot read`}, nil
		case match[2] == "":
			commits[version] = object
		default:
			checkpoints[checkpointID{version, parts}] = append(checkpoints[checkpointID{version, parts}], object)
		}
	}

	next := 0
	for id, parts := range checkpoints {
		if len(parts) == id.parts && id.version >= next {
			log.checkpoint, next = parts, id.version+1
		}
	}
	for ; next <= latest; next++ {
		commit, found := commits[next]
		if !found {
			return logFiles{fault: fmt.Sprintf("whose log lacks version %d", next)}, nil
		}
		log.commits = append(log.commits, commit)
	}
	return log, nil
}

func openDelta(ctx context.Context, files store.Store, folder job.Location) (*Table, error) {
	log, err := listLog(ctx, files, folder.Join(deltaLog))
	if err != nil {
		return nil, err
	} else if log.fault != "" {
		return &Table{Refusal: refuse(folder, "a Delta Lake table "+log.fault)}, nil
	}

	s := snapshot{files: map[string]string{}}
	for _, part := range log.checkpoint {
		if err := readCheckpoint(ctx, files, part, s.apply); err != nil {
			return nil, fmt.Errorf("%s %w", part.Location, err)
		}
	}
	for _, commit := range log.commits {
		if err := readCommit(ctx, files, commit, s.apply); err != nil {
			return nil, fmt.Errorf("%s cannot be read: %w", commit.Location, err)
		}
	}
	if what := s.unsupported(); what != "" {
		return &Table{Refusal: refuse(folder, "a Delta Lake table that has "+what+", which Wordmill cannot read")}, nil
	}
	table := &Table{Files: s.files}
	var schema struct{ Fields []struct{ Name string } }
	_ = json.Unmarshal([]byte(s.metaData.SchemaString), &schema) // Without a schema, each file must have a field itself.
	for _, field := range schema.Fields {
		table.Columns = append(table.Columns, field.Name)
	}
	return table, nil
}

func readCommit(ctx context.Context, files store.Store, commit store.Object, apply func(action)) error {
	body, err := files.Open(ctx, commit.Location, commit.Version, 0, commit.Size)
	if err != nil {
		return err
	}
	defer body.Close()
	// The order of a commit's lines means nothing, and a file that it both removes and adds stays.
	var adds []action
	for decoder, lines := json.NewDecoder(body), 0; ; lines++ {
		var a action
		switch err := decoder.Decode(&a); {
		case errors.Is(err, io.EOF) && lines > 0:
			for _, a := range adds {
				apply(a)
			}
			return nil
		case err != nil:
			return err
		case a.Add != nil:
			adds = append(adds, a)
		default:
			apply(a)
		}
	}
}
