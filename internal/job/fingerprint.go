package job

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Fingerprint digests all that decides a job's result: the settings of spec, and
// a digest of its input. A retry with the same key must find the same value in
// every later release, so it leaves out what a release sets by itself: the
// edition of the rules, and the version of the format.
func Fingerprint(spec Spec, inputs string) string {
	settings := spec.keyedSettings()
	settings.Fingerprint = inputs
	return fmt.Sprintf("%x", sha256.Sum256(encode(settings, firstVersion)))
}

// keyedSettings keeps only the settings that jobs with the same key must share.
func (s Spec) keyedSettings() Spec {
	settings := Spec{Reading: s.Reading, Counting: s.Counting, Writing: s.Writing, Reducers: s.Reducers}
	settings.Counting.WorkingDir = "" // The input's digest covers the names that follow from it.
	if settings.Reading.Encoding == "utf-8" {
		settings.Reading.Encoding = "" // Naming the default changes no count.
	}
	// Any other destination gets a copy of the result, so a retry may choose it freely.
	if s.Out.IsS3() && !s.IsFetched() {
		settings.Out = s.Out
	}
	return settings
}

// Differences names, as a user knows them, the reasons why a stored job has another
// fingerprint than a new one whose input has the digest inputs.
func Differences(stored, wanted Spec, inputs string) []string {
	// Neither the input's digest is stored, nor whether the planner chose the reducers.
	// If the input is the same, one of the two possibilities gives the stored fingerprint.
	planned := stored
	planned.Reducers = 0
	sameInput := Fingerprint(stored, inputs) == stored.Fingerprint
	if plannedMatches := Fingerprint(planned, inputs) == stored.Fingerprint; plannedMatches || !sameInput && wanted.Reducers == 0 {
		stored, sameInput = planned, plannedMatches
	}

	a, b := stored.keyedSettings(), wanted.keyedSettings()
	names := slices.Concat(differingFlags(a.Reading, b.Reading), differingFlags(a.Counting, b.Counting), differingFlags(a.Writing, b.Writing))
	if a.Reducers != b.Reducers {
		names = append(names, "--reducers")
	}
	if a.Out != b.Out {
		names = append(names, "OUT")
	}
	if !sameInput {
		names = append(names, "its input files")
	}
	return names
}

// differingFlags names each setting that differs by its flag, which is spelled like its name in JSON unless a tag says otherwise.
func differingFlags[Settings any](a, b Settings) (flags []string) {
	group := reflect.TypeFor[Settings]()
	for i := range group.NumField() {
		field := group.Field(i)
		if !reflect.DeepEqual(reflect.ValueOf(a).Field(i).Interface(), reflect.ValueOf(b).Field(i).Interface()) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			flags = append(flags, "--"+cmp.Or(field.Tag.Get("flag"), strings.ReplaceAll(name, "_", "-")))
		}
	}
	slices.Sort(flags)
	return slices.Compact(flags)
}
