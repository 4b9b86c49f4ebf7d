package job

import (
	"fmt"
	"regexp"
)

// SuccessName is the empty file that marks an output as complete.
const SuccessName = "_SUCCESS"

// Writing says how the totals become output files.
type Writing struct{}

var partPattern = regexp.MustCompile(`^part-r-\d{5}(\.[a-z.]+)?$`)

// IsPartName reports whether some job could have written a part of this name.
func IsPartName(name string) bool { return partPattern.MatchString(name) }

// PartName names the output file of a partition.
func (s Spec) PartName(partition int) string { return fmt.Sprintf("part-r-%05d", partition) }

// OutputNames lists the job's output files in the order in which they are published.
func (s Spec) OutputNames() []string {
	var names []string
	for partition := range s.Reducers {
		names = append(names, s.PartName(partition))
	}
	return append(names, SuccessName)
}
