package parquet

import (
	"bytes"
	"errors"
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// The columns. None may be null, so a page holds nothing but values.
var (
	groupField, wordField = stringField("group"), stringField("word")

	countField = format.SchemaElement{
		Name: "count", Type: thrift.New(format.Int64), RepetitionType: thrift.New(format.Required),
		ConvertedType: thrift.New(deprecated.Uint64), LogicalType: format.LogicalType{Value: &format.IntType{BitWidth: 64}},
	}
)

func stringField(name string) format.SchemaElement {
	return format.SchemaElement{
		Name: name, Type: thrift.New(format.ByteArray), RepetitionType: thrift.New(format.Required),
		ConvertedType: thrift.New(deprecated.UTF8), LogicalType: format.LogicalType{Value: new(format.StringType)},
	}
}

// rowGroup is format.RowGroup without its ordinal, which has only 16 bits.
type rowGroup struct {
	Chunks    []format.ColumnChunk   `thrift:"1,required"`
	PlainSize int64                  `thrift:"2,required"`
	Rows      int64                  `thrift:"3,required"`
	Order     []format.SortingColumn `thrift:"4,optional"`
}

// footer describes the row groups that have been written.
type footer struct {
	Options
	rows int64
	// groups are encoded at once, because the structures take several times the memory.
	groups [][]byte
}

func (f *footer) fields() []format.SchemaElement {
	if f.Grouped {
		return []format.SchemaElement{groupField, wordField, countField}
	}
	return []format.SchemaElement{wordField, countField}
}

func (f *footer) order() (order []format.SortingColumn) {
	var word int32
	if f.Grouped {
		order, word = append(order, format.SortingColumn{ColumnIdx: 0}), 1
	}
	if f.Ranked {
		order = append(order, format.SortingColumn{ColumnIdx: word + 1, Descending: true})
	}
	return append(order, format.SortingColumn{ColumnIdx: word})
}

func (f *footer) add(chunks []format.ColumnChunk, rows int) error {
	group := rowGroup{Chunks: chunks, Rows: int64(rows), Order: f.order()}
	for _, chunk := range chunks {
		group.PlainSize += chunk.MetaData.TotalUncompressedSize
	}
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &group)
	f.groups, f.rows = append(f.groups, bytes.Clone(encoded)), f.rows+group.Rows
	return err
}

// writeTo writes a format.FileMetaData field by field, so that the row groups need not be decoded again.
func (f *footer) writeTo(out *stickyWriter) {
	var buffer bytes.Buffer
	w := new(thrift.CompactProtocol).NewWriter(&buffer)
	// Thrift gives a field's ID as the step from the previous field's.
	field := func(step int16, kind thrift.Type) error {
		return w.WriteField(thrift.Field{ID: step, Type: kind, Delta: true})
	}
	fields := f.fields()
	root := format.SchemaElement{Name: "counts", NumChildren: thrift.New(int32(len(fields)))}
	out.fail(errors.Join(
		field(1, thrift.I32), w.WriteInt32(1), // version
		field(1, thrift.LIST), thrift.NewEncoder(w).Encode(slices.Insert(fields, 0, root)), // schema
		field(1, thrift.I64), w.WriteInt64(f.rows), // num_rows
		field(1, thrift.LIST), w.WriteList(thrift.List{Size: int32(len(f.groups)), Type: thrift.STRUCT}), // row_groups
	))
	out.write(buffer.Bytes())
	out.write(f.groups...)

	// Without the columns' orders, readers ignore the bounds.
	orders := slices.Repeat([]format.ColumnOrder{{Value: new(format.TypeDefinedOrder)}}, len(fields))
	buffer.Reset()
	out.fail(errors.Join(
		field(2, thrift.BINARY), w.WriteString("wordmill"), // created_by
		field(1, thrift.LIST), thrift.NewEncoder(w).Encode(orders), // column_orders
		w.WriteField(thrift.Field{Type: thrift.STOP}),
	))
	out.write(buffer.Bytes())
}
