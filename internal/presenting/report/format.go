package report

import (
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/wordmill/wordmill/internal/presenting/printable"
)

// functions are what the templates call. Whatever a user or a worker wrote goes through text, message or label.
var functions = template.FuncMap{
	"text":     func(value any) string { return printable.Text(fmt.Sprint(value)) },
	"message":  printable.Message,
	"label":    label,
	"settings": settings,
	"commas":   printable.Commas,
	"count":    printable.Count,
	"plural":   printable.Plural,
	"capital":  func(text string) string { return strings.ToUpper(text[:1]) + text[1:] },
	"size":     printable.Size,
	"duration": Duration,
	"percent":  printable.Percent,
	"ago":      humanize.Time,
	"utc":      func(t time.Time) string { return t.UTC().Format(time.DateTime + " MST") },
	"pct":      func(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) },
}

// label shows a word or the name of a group, even if it is empty or has only spaces.
func label(word string) string {
	switch word = printable.Text(word); {
	case word == "":
		return "(empty)"
	case strings.TrimSpace(word) == "":
		return strings.Repeat("␣", len([]rune(word)))
	}
	return word
}

// Duration gives a duration to two or three figures.
func Duration(d time.Duration) string {
	switch whole := d.Round(time.Second); {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case whole < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case whole < time.Hour:
		return fmt.Sprintf("%d min %d s", whole/time.Minute, whole%time.Minute/time.Second)
	default:
		return fmt.Sprintf("%d h %d min", whole/time.Hour, whole%time.Hour/time.Minute)
	}
}
