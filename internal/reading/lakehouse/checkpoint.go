package lakehouse

import (
	"context"
	"io"
	"strconv"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/format/parquet"
	"github.com/wordmill/wordmill/internal/reading/record"
	"github.com/wordmill/wordmill/internal/store"
)

// The columns of a checkpoint that matter.
const (
	pathColumn = iota
	partitionNames
	partitionValues
	readerVersion
	readerFeatures
	settingNames
	settingValues
	schemaColumn
)

var checkpointColumns = [...]string{
	pathColumn: "add.path", partitionNames: "add.partitionValues.key", partitionValues: "add.partitionValues.value",
	readerVersion: "protocol.minReaderVersion", readerFeatures: "protocol.readerFeatures",
	settingNames: "metaData.configuration.key", settingValues: "metaData.configuration.value", schemaColumn: "metaData.schemaString",
}

// checkpointMemory is enough for the pages of any writer.
const checkpointMemory = 512 << 20

// readCheckpoint applies the rows that say what the table holds. Its removals are only of files that it does not add.
func readCheckpoint(ctx context.Context, files store.Store, part store.Object, apply func(action)) error {
	src := record.NewSource(ctx, job.Reading{}, buffer.NewBudget(checkpointMemory))
	src.Piece, src.Fields, src.Counted = job.Piece{File: job.File{Size: part.Size}, End: part.Size}, checkpointColumns[:], len(checkpointColumns)
	src.Open = func(offset, length int64) (io.ReadCloser, error) {
		return files.Open(ctx, part.Location, part.Version, offset, length)
	}
	rows, err := parquet.Open(src)
	if err != nil {
		return err
	}
	defer rows.Close()
	for {
		if err := rows.Next(); err == io.EOF { //nolint:errorlint // An error that wraps io.EOF is not the end.
			return nil
		} else if err != nil {
			return err
		}
		var cells [len(checkpointColumns)][]string
		for column := range cells {
			err := rows.Read(column, func(value *record.Value) error {
				cells[column] = append(cells[column], string(value.Text))
				return nil
			})
			if err != nil {
				return err
			}
		}

		var a action
		switch {
		case len(cells[pathColumn]) > 0:
			a.Add = &fileAction{cells[pathColumn][0], pairUp(cells[partitionNames], cells[partitionValues])}
		case len(cells[readerVersion]) > 0:
			version, _ := strconv.Atoi(cells[readerVersion][0])
			a.Protocol = &protocol{version, cells[readerFeatures]}
		default:
			a.MetaData = &metaData{pairUp(cells[settingNames], cells[settingValues]), strings.Join(cells[schemaColumn], "")}
		}
		apply(a)
	}
}

// unknownValue is in a map of which some values are null and others are not. A record.Reader does not say which.
const unknownValue = "\x00"

func pairUp(names, values []string) map[string]string {
	pairs := map[string]string{}
	for i, name := range names {
		switch len(values) {
		case len(names):
			pairs[name] = values[i]
		case 0:
			pairs[name] = ""
		default:
			pairs[name] = unknownValue
		}
	}
	return pairs
}
