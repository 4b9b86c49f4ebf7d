package web

import (
	"fmt"
	"html/template"
	"math/big"
	"time"

	"github.com/dustin/go-humanize"
)

// functions are what the templates call. Whatever a user or a worker wrote goes through text.
func functions(printable func(string) string) template.FuncMap {
	return template.FuncMap{
		"text":   func(value any) string { return printable(fmt.Sprint(value)) },
		"commas": commas,
		"count":  count,
		"size":   size,
		"span":   span,
		"ago":    humanize.Time,
		"utc":    func(t time.Time) string { return t.UTC().Format(time.DateTime + " MST") },
		"pct":    func(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) },
	}
}

// commas groups the digits of an integer of any type.
func commas(n any) string {
	number, _ := new(big.Int).SetString(fmt.Sprint(n), 10)
	return humanize.BigComma(number)
}

func count(n any, thing string) string {
	if digits := commas(n); digits != "1" {
		return digits + " " + thing + "s"
	}
	return "1 " + thing
}

func size(bytes int64) string { return humanize.Bytes(uint64(bytes)) }

// span gives a duration to two or three figures.
func span(d time.Duration) string {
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
