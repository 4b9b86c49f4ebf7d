package parquet

import (
	"github.com/parquet-go/parquet-go/format"

	"github.com/wordmill/wordmill/internal/reading/where"
)

// mayMatch is false if the statistics of a row group show that none of its rows meets the job's conditions.
func (r *reader) mayMatch(group rowGroup) bool {
	for _, condition := range r.src.Conditions {
		cursor := r.cursors[condition.Index]
		if !cursor.exists {
			continue
		}
		if bounds, known := cursor.column.bounds(group.Chunks[cursor.column.index].Chunk); known && !condition.MayHold(bounds) {
			return false
		}
	}
	return true
}

// bounds spells the statistics of a chunk as its values are spelled.
func (c Column) bounds(of chunk) (b where.Bounds, known bool) {
	s := of.Statistics
	b = where.Bounds{Least: s.Least, Greatest: s.Greatest, OfText: c.scalar == nil, Complete: s.Nulls.Valid && s.Nulls.V == 0 && c.maxRepetition == 0}
	switch {
	case c.Holds != "" || c.holdsJSON || len(s.Greatest) == 0:
		return b, false
	case c.scalar == nil:
		return b, true
	case len(s.Least) != c.scalar.width || len(s.Greatest) != c.scalar.width || c.scalar.physical == format.Int96:
		return b, false
	}
	b.Least, b.Greatest, b.OfNumbers = c.scalar.appendText(nil, s.Least), c.scalar.appendText(nil, s.Greatest), true
	// The statistics leave out NaN, which is a missing value, and some writers give it as a bound.
	b.Complete = b.Complete && c.scalar.physical != format.Float && c.scalar.physical != format.Double
	return b, len(b.Least) > 0 && len(b.Greatest) > 0
}
