package job

import (
	"iter"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"
)

// nullPartition is how Hive names the folder of the records that have no value.
const nullPartition = "__HIVE_DEFAULT_PARTITION__"

// Partitions yields the name and the value of each of Hive's partition folders above the file, such as lang=en, from the outermost in.
func (f File) Partitions() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		if !strings.Contains(string(f.Location), "=") && f.Partition == "" {
			return
		}
		for folder := range strings.SplitSeq(f.Location.Folder().Slashed()+f.Partition, "/") {
			name, value, isPartition := strings.Cut(folder, "=")
			if value == nullPartition {
				value = ""
			}
			if isPartition && name != "" && !yield(unescapeFolder(name), unescapeFolder(value)) {
				return
			}
		}
	}
}

// PartitionValue returns what the innermost folder with a name says. Letter case matters only if some folder has the exact name.
func (f File) PartitionValue(field string) (value string, found bool) {
	exact := false
	for name, next := range f.Partitions() {
		if name == field || !exact && strings.EqualFold(name, field) {
			value, found, exact = next, true, name == field
		}
	}
	return value, found
}

// unescapeFolder takes a name as it is unless it is properly escaped, since people also make such folders by hand.
func unescapeFolder(text string) string {
	if plain, err := url.PathUnescape(text); err == nil && utf8.ValidString(plain) {
		return plain
	}
	if !utf8.ValidString(text) {
		return strconv.Quote(text)
	}
	return text
}
