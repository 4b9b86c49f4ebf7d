package pathfilter

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// HadoopTemporary is the folder that holds the output of a Hadoop or Spark job until the job commits.
const HadoopTemporary = "_temporary"

// bookkeeping matches the names that tools leave beside the data. Hadoop skips every
// name that starts with an underscore, but that loses _posts and __init__.py.
// docs/input.md has the same list.
var bookkeeping = []string{
	// Hadoop
	"_SUCCESS", HadoopTemporary, "_logs", "_partition.lst", "__magic", "__magic_job-*",
	// Spark, Parquet and Databricks
	"_metadata", "_common_metadata", "_spark_metadata", "_started_[0-9]*", "_committed_[0-9]*", "_committed_vacuum*",
	// Hive and Impala
	"_tmp.[-0-9]*", "_task_tmp.*", "_orc_acid_version", "_metadata_acid", "_impala_insert_staging",
	// Delta Lake
	"_delta_log", "_change_data", "_symlink_format_manifest",
	// macOS and Python
	"__MACOSX", "__pycache__",
}

// IsHidden reports whether a file or folder is skipped unless the user asks for it.
func IsHidden(name string) bool {
	if strings.HasPrefix(name, "_") {
		return slices.ContainsFunc(bookkeeping, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
	}
	return strings.HasPrefix(name, ".") || IsFromFileManager(name)
}

// IsFromFileManager reports whether a file is one that macOS, Windows or KDE leaves in a folder by itself.
func IsFromFileManager(name string) bool {
	return strings.HasPrefix(name, "._") && !strings.Contains(name, "/") && !strings.HasSuffix(name, ".crc") ||
		slices.ContainsFunc([]string{".DS_Store", ".directory", "Thumbs.db", "desktop.ini"}, func(left string) bool { return strings.EqualFold(name, left) })
}

// matchesHidden reports whether one step of a glob asks for a hidden name. It must spell out
// the leading dot or underscore, or else the whole name: "d*" does not ask for desktop.ini.
func matchesHidden(step, name string) bool {
	return doublestar.MatchUnvalidated(step, name) && slices.ContainsFunc(expandBraces(step), func(choice string) bool {
		return choice == name || strings.IndexAny(choice, "._") == 0 && doublestar.MatchUnvalidated(choice, name)
	})
}
