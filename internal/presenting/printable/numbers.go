package printable

import (
	"fmt"
	"math/big"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Commas groups the digits of an integer of any type.
func Commas(n any) string {
	number, _ := new(big.Int).SetString(fmt.Sprint(n), 10)
	return humanize.BigComma(number)
}

// Plural gives the plural of a noun.
func Plural(thing string) string { return english.PluralWord(0, thing, "") }

// Count gives a number of things, as in "1 file" and "1,200 files".
func Count(n any, thing string) string {
	if digits := Commas(n); digits != "1" {
		return digits + " " + Plural(thing)
	}
	return "1 " + thing
}

// Size gives a number of bytes in a round unit.
func Size(bytes int64) string { return humanize.Bytes(uint64(bytes)) }

// Percent gives a share to one decimal place. Only all is 100%, and only nothing is 0%.
func Percent(share float64) string {
	if share > 0 && share < 1 {
		share = min(max(share, 0.001), 0.999)
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}
