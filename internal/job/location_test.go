package job

import "testing"

func TestLocationsFromWindowsMeanTheSameOnAnyWorker(t *testing.T) {
	t.Parallel()
	c := Counting{WorkingDir: `C:\work`}
	for file, want := range map[Location]string{
		`C:\work\books\a.txt`: "books/a.txt", `C:\work\a.zip/b/c.txt`: "a.zip/b/c.txt", `C:\workshop\a.txt`: `C:\workshop\a.txt`, `/a\b`: `/a\b`,
	} {
		if got := c.FileName(file); got != want {
			t.Errorf("%s is in the group %q, want %q", file, got, want)
		}
	}
	if got, _ := (File{Location: `\\server\t\lang=en\a.csv`}).PartitionValue("lang"); got != "en" {
		t.Errorf("got the partition %q, want en", got)
	}
}
