package parquet

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

// Column is a leaf of a file's schema.
type Column struct {
	// Name has dots between nested names. It leaves out the groups that only wrap the items of a list or a map.
	Name string
	// Holds says what the values are, if they cannot be read as text.
	Holds string

	index int
	// maxDefinition is the level of a value that is not null, and maxRepetition is how many lists it is in.
	maxDefinition, maxRepetition int
	// scalar is nil for a column of strings.
	scalar *scalarType
	// holdsJSON says that each string is JSON, which is how fastparquet stores a list.
	holdsJSON bool
	// list is the name of the outermost list that it is in.
	list string
}

func (c Column) unreadable() error {
	return fmt.Errorf("its field %q holds %s, which cannot be read as text: choose another field", c.Name, c.Holds)
}

// group is an inner node of the schema.
type group struct {
	Column
	childrenLeft int32
	// wraps says that the group's child is the repeated part of a list or a map. isItem says that the child is a list's item.
	wraps, isItem bool
	ownName       string
}

// maxNesting is how deeply the groups of a schema may be nested. Levels then fit in a byte.
const maxNesting = 100

// columnsOf walks a schema, which is a tree laid out depth first.
func columnsOf(schema []format.SchemaElement, arrowSchema string) (columns []Column, err error) {
	if len(schema) == 0 {
		return nil, damaged("it has no schema")
	}
	isLeaf := func(element format.SchemaElement) bool { return element.NumChildren.V <= 0 && element.Type.Valid }
	leaves := 0
	for _, element := range schema[1:] {
		if isLeaf(element) {
			leaves++
		}
	}
	units := append(durationUnits(arrowSchema, leaves), make([]string, leaves)...)

	path := []group{{childrenLeft: schema[0].NumChildren.V}}
	for _, element := range schema[1:] {
		for len(path) > 0 && path[len(path)-1].childrenLeft <= 0 {
			path = path[:len(path)-1]
		}
		if len(path) == 0 {
			return nil, damaged("its schema is not a tree")
		}
		parent := &path[len(path)-1]
		parent.childrenLeft--
		child := parent.child(element)
		if !isLeaf(element) {
			path = append(path, child)
			continue
		}
		child.index, child.holdsJSON = len(columns), isConverted(element, deprecated.Json) || isLogical[*format.JsonType](element)
		if child.scalar, child.Holds = typeOf(element, units[child.index]); len(path) > maxNesting {
			child.Holds = fmt.Sprintf("values that are nested more than %d deep", maxNesting)
		}
		columns = append(columns, child.Column)
	}
	return columns, nil
}

func (g group) child(element format.SchemaElement) group {
	child := group{Column: g.Column, childrenLeft: element.NumChildren.V, ownName: element.Name}
	repeated := element.RepetitionType.V == format.Repeated
	if g.wraps && repeated {
		// Old writers repeat the item itself. The format's rules tell that from a wrapper by its children and its name.
		child.isItem = element.NumChildren.V == 1 && element.Name != "array" && element.Name != g.ownName+"_tuple"
	} else if !g.isItem {
		if child.Name != "" {
			child.Name += "."
		}
		child.Name += element.Name
	}
	child.wraps = isConverted(element, deprecated.List, deprecated.Map) || isLogical[*format.ListType](element) || isLogical[*format.MapType](element)
	if repeated {
		child.maxRepetition, child.list = child.maxRepetition+1, cmp.Or(child.list, child.Name)
	}
	if repeated || element.RepetitionType.V == format.Optional {
		child.maxDefinition++
	}
	return child
}

func isConverted(element format.SchemaElement, types ...deprecated.ConvertedType) bool {
	return element.ConvertedType.Valid && slices.Contains(types, element.ConvertedType.V)
}

func isLogical[T any](element format.SchemaElement) bool {
	_, ok := element.LogicalType.Value.(T)
	return ok
}
