package parquet

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
)

// Parquet has no type for a duration. Arrow stores one as a plain integer, and says what it is only in
// a schema of its own. That is a FlatBuffers message, as Message.fbs and Schema.fbs of Arrow describe it.
const arrowSchemaKey = "ARROW:schema"

// durationUnits returns the unit of each of the leaves of Arrow's schema that is a duration, and "" for each other.
// It returns nil unless the schema has so many leaves. It panics if the schema is damaged.
func durationUnits(encoded string, leaves int) (units []string) {
	const (
		prefixSize                               = 8
		messageHeader, schemaFields              = 2, 1
		fieldTypeCode, fieldType, fieldChildren  = 2, 3, 5
		durationCode, durationUnit, milliseconds = 18, 0, 1
	)
	message, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || !bytes.HasPrefix(message, []byte("\xFF\xFF\xFF\xFF")) {
		return nil
	}
	b := flatBuffer(message[prefixSize:])

	visited := 0
	var walk func(vector, depth int)
	walk = func(vector, depth int) {
		for i := range b.uint32(vector) {
			if visited++; visited > len(b) || depth > maxNesting {
				return
			}
			field := b.follow(vector + 4 + 4*i)
			if children := b.slot(field, fieldChildren); children != 0 && b.uint32(b.follow(children)) > 0 {
				walk(b.follow(children), depth+1)
				continue
			}
			var unit string
			if code := b.slot(field, fieldTypeCode); code != 0 && b[code] == durationCode {
				number := byte(milliseconds)
				if at := b.slot(b.follow(b.slot(field, fieldType)), durationUnit); at != 0 {
					number = b[at]
				}
				unit = []string{"s", "ms", "us", "ns"}[number]
			}
			units = append(units, unit)
		}
	}
	schema := b.follow(b.slot(b.follow(0), messageHeader))
	if walk(b.follow(b.slot(schema, schemaFields)), 0); len(units) != leaves {
		return nil
	}
	return units
}

// flatBuffer is a message whose methods take and return offsets in it.
type flatBuffer []byte

func (b flatBuffer) uint32(at int) int { return int(binary.LittleEndian.Uint32(b[at:])) }
func (b flatBuffer) uint16(at int) int { return int(binary.LittleEndian.Uint16(b[at:])) }

// follow goes to the table or the vector that an offset points to.
func (b flatBuffer) follow(at int) int { return at + b.uint32(at) }

// slot finds the nth member of a table. It returns zero if that has its default value.
func (b flatBuffer) slot(table, n int) int {
	slots := table - int(int32(b.uint32(table)))
	if entry := 4 + 2*n; entry < b.uint16(slots) && b.uint16(slots+entry) != 0 {
		return table + b.uint16(slots+entry)
	}
	return 0
}
