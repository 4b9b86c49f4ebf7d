package pathfilter

import (
	"strings"
	"testing"
)

func TestOnlyDotNamesAndBookkeepingAreHidden(t *testing.T) {
	t.Parallel()
	for want, names := range map[bool]string{
		true:  ".git _SUCCESS _temporary _delta_log _started_42 _committed_42 _tmp.-ext-10000 __MACOSX __pycache__ Thumbs.db Desktop.ini",
		false: "_posts __init__.py _index.md _ _tmp _tmp.py _started_here.md _SUCCESS.md _metadata.py thumbs",
	} {
		for name := range strings.FieldsSeq(names) {
			if IsHidden(name) != want {
				t.Errorf("IsHidden(%q) is not %v", name, want)
			}
		}
	}
}
