// Package group puts the name of a group in front of a word, so that the rest of the
// engine can count, sort and merge the pair as it does any other word.
//
// A key is
//
//	| name, with 00 written as 01 01 and 01 as 01 02 | 00 | word |
//	|<------------------- prefix ------------------------>|
//
// Keys in byte order are in the byte order of their names, and then of their words,
// whatever bytes a name holds. Runs store these keys, so the layout must not change.
package group

import (
	"bytes"
	"strings"
)

// These are the sizes in bytes of the longest names.
const (
	// MaxName is for a document. It is small because the key of each of its words repeats the name.
	MaxName = 4 << 10
	// MaxStoredName is for an earlier result, in which each row repeats the name already.
	MaxStoredName = 64 << 10
)

const (
	terminator = 0
	escape     = 1
)

// AppendPrefix appends what the keys of a group start with.
func AppendPrefix(to, name []byte) []byte {
	for _, b := range name {
		if b <= escape {
			to, b = append(to, escape), b+1
		}
		to = append(to, b)
	}
	return append(to, terminator)
}

// Cut takes a key apart.
func Cut(key []byte) (prefix, word []byte) {
	end := bytes.IndexByte(key, terminator) + 1
	return key[:end], key[end:]
}

// Holds reports whether a key is in the group that has this prefix. An empty prefix stands for no group.
func Holds(prefix, key []byte) bool { return len(prefix) > 0 && bytes.HasPrefix(key, prefix) }

// Name undoes AppendPrefix.
func Name(prefix []byte) string { return fromPrefix.Replace(string(prefix)) }

// ToTSV spells a name as the first column of a line, with the escapes that PostgreSQL and ClickHouse use.
func ToTSV(name string) string { return toTSV.Replace(name) }

// FromTSV undoes ToTSV.
func FromTSV(column string) string { return fromTSV.Replace(column) }

var (
	fromPrefix = strings.NewReplacer("\x01\x01", "\x00", "\x01\x02", "\x01", "\x00", "")
	toTSV      = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)
	fromTSV    = strings.NewReplacer(`\\`, `\`, `\t`, "\t", `\n`, "\n", `\r`, "\r")
)
