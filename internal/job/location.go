package job

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"
)

// Location names a file, an object, a folder or a prefix. It is either an
// absolute local path or "s3://bucket/key". It is not a URL: every byte of the
// key stands for itself.
type Location string

const s3Scheme = "s3://"

var schemePattern = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]+)://`)

// ParseLocation reads a location as a user types it.
func ParseLocation(text string) (Location, error) {
	if text == "" {
		return "", fmt.Errorf("%q is not a path: give a local path or s3://bucket/prefix", text)
	}
	match := schemePattern.FindStringSubmatch(text)
	if match == nil {
		path, err := filepath.Abs(text)
		return Location(path), err
	}
	if scheme := strings.ToLower(match[1]); scheme != "s3" && scheme != "s3a" {
		return "", fmt.Errorf("%s is not supported: give a local path or s3://bucket/prefix", match[0])
	}
	bucket, key, _ := strings.Cut(text[len(match[0]):], "/")
	if bucket == "" || strings.ContainsAny(bucket, "@:") {
		// The text is not repeated, since it may hold credentials.
		return "", fmt.Errorf("%s must be followed by a bucket's name alone, as in s3://bucket/prefix", match[0])
	}
	return S3Location(bucket, strings.TrimRight(key, "/")), nil
}

// S3Location names a key in a bucket, or the whole bucket if key is empty.
func S3Location(bucket, key string) Location {
	if key == "" {
		return Location(s3Scheme + bucket)
	}
	return Location(s3Scheme + bucket + "/" + key)
}

// IsS3 reports whether l is in an object store.
func (l Location) IsS3() bool { return strings.HasPrefix(string(l), s3Scheme) }

// BucketKey takes an S3 location apart.
func (l Location) BucketKey() (bucket, key string) {
	bucket, key, _ = strings.Cut(strings.TrimPrefix(string(l), s3Scheme), "/")
	return bucket, key
}

// Join names something below l.
func (l Location) Join(names ...string) Location {
	if l.IsS3() {
		return l + "/" + Location(strings.Join(names, "/"))
	}
	return Location(filepath.Join(string(l), filepath.Join(names...)))
}

// windowsPath matches the start of an absolute path on Windows. A worker on another system gets such locations as names.
var windowsPath = regexp.MustCompile(`^([A-Za-z]:\\|\\\\)`)

// Slashed returns l with a slash for each separator, on whichever system it was made.
func (l Location) Slashed() string {
	if strings.Contains(string(l), `\`) && windowsPath.MatchString(string(l)) {
		return strings.ReplaceAll(string(l), `\`, "/")
	}
	return string(l)
}

// Base returns l's last name.
func (l Location) Base() string { return string(l[len(l.Folder()):]) }

// Folder returns all that comes before l's last name, with the separator.
func (l Location) Folder() Location { return l[:strings.LastIndexByte(l.Slashed(), '/')+1] }

// Below returns l's slash-separated name relative to folder, if l lies below it.
func (l Location) Below(folder Location) (name string, ok bool) {
	prefix := folder.Slashed()
	if folder.IsS3() || !strings.HasSuffix(prefix, "/") {
		prefix += "/"
	}
	return strings.CutPrefix(l.Slashed(), prefix)
}

// Within reports whether l is folder or lies below it.
func (l Location) Within(folder Location) bool {
	_, below := l.Below(folder)
	return below || l == folder
}

// rawPrefix marks a stored location whose bytes JSON would otherwise alter.
const rawPrefix = "base64:"

// MarshalText keeps file names that are not UTF-8 whole.
func (l Location) MarshalText() ([]byte, error) {
	if utf8.ValidString(string(l)) {
		return []byte(l), nil
	}
	return base64.StdEncoding.AppendEncode([]byte(rawPrefix), []byte(l)), nil
}

// UnmarshalText undoes MarshalText.
func (l *Location) UnmarshalText(text []byte) (err error) {
	if encoded, ok := strings.CutPrefix(string(text), rawPrefix); ok {
		text, err = base64.StdEncoding.DecodeString(encoded)
	}
	*l = Location(text)
	return err
}
