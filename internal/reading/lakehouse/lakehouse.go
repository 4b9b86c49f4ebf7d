// Package lakehouse recognizes folders of Parquet files that are tables with a log. Such a folder also
// holds the files of rows that were deleted or overwritten, so only its log says what is to be counted.
package lakehouse

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/store"
)

// These are the folders in which each kind of table keeps its log.
const (
	deltaLog   = "_delta_log"
	hudiLog    = ".hoodie"
	icebergLog = "metadata"
)

// IcebergData is the folder that holds the data of an Iceberg table, whose log has too common a name to go by.
const IcebergData = "data"

// IsLog reports whether a name shows its folder to be a table.
func IsLog(name string) bool { return name == deltaLog || name == hudiLog }

// RootOf looks for a table's log in a path with slashes. It returns all that comes before it, and the table's kind with an article.
func RootOf(path string) (root, kind string) {
	for name := range strings.SplitSeq(path, "/") {
		switch rest := path[len(root)+len(name):]; {
		case name == deltaLog:
			return root, "a Delta Lake"
		case name == hudiLog:
			return root, "a Hudi"
		case name == icebergLog && strings.Count(rest, "/") == 1 && strings.Contains(rest, ".metadata.json"):
			return root, "an Iceberg"
		}
		root = path[:min(len(root)+len(name)+len("/"), len(path))]
	}
	return "", ""
}

// Table is what a log says of its folder.
type Table struct {
	// Files has the current files by their paths from the folder, each with its job.File.Partition.
	Files map[string]string
	// Columns are the names of those at the top of its schema.
	Columns []string
	// Refusal says why the table cannot be read, if it cannot.
	Refusal error
}

// HasAny reports whether one of some fields is a column of the table, or is inside one.
func (t *Table) HasAny(fields []string) bool {
	return slices.ContainsFunc(t.Columns, func(column string) bool {
		return slices.ContainsFunc(fields, func(field string) bool {
			return strings.HasPrefix(strings.ToLower(field)+".", strings.ToLower(column)+".")
		})
	})
}

// Open returns nil if a folder is no table, or if the credentials may not look. It looks for Iceberg only if the folder has IcebergData.
func Open(ctx context.Context, files store.Store, folder job.Location, hasData bool) (*Table, error) {
	logs := []string{deltaLog, hudiLog}
	if hasData {
		logs = append(logs, icebergLog)
	}
	for _, log := range logs {
		for object, err := range files.List(ctx, folder.Join(log)) {
			if errors.Is(err, store.ErrDenied) || errors.Is(err, fs.ErrPermission) {
				break
			} else if err != nil {
				return nil, err
			}
			name, _ := object.Location.Below(folder)
			if root, kind := RootOf(name); kind == "" || root != "" {
				continue
			} else if log != deltaLog {
				return &Table{Refusal: refuse(folder, kind+" table, which Wordmill cannot read")}, nil
			}
			return openDelta(ctx, files, folder)
		}
	}
	return nil, nil //nolint:nilnil // Most folders are no table.
}

func refuse(folder job.Location, what string) error {
	return fmt.Errorf("%s is %s. Its files may hold rows that were deleted or overwritten: export its current rows to a new folder, as Parquet, and count that", folder, what)
}
