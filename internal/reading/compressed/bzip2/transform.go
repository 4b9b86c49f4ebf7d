package bzip2

// To undo the Burrows-Wheeler transform is to follow a chain of links, each of which misses the cache.
// So the chain is cut into segments, at every place that is a multiple of segmentSpacing. Several
// lanes follow segments at once, which lets the misses overlap. The segments are then put in order.
const (
	segmentSpacing = 256
	lanes          = 16
)

// transform holds a block while its Burrows-Wheeler transform is undone.
type transform struct {
	// links holds a byte of the transformed block in its low 8 bits. Above them is the place of the next byte of the text.
	links [maxBlock]uint32
	// followed has a row for each step, with the byte that each lane found.
	followed [maxBlock/lanes + 1][lanes]byte
	segments [maxBlock/segmentSpacing + 1]segment
	// runs is the block's text, in which a count of further repeats follows every four equal bytes.
	runs [maxBlock]byte
}

// segment is a stretch of the chain. A lane followed it for the steps from first to end, and stopped before the place next.
type segment struct{ lane, first, end, next uint32 }

// invert returns the text of a block whose bytes are in links.
func (t *transform) invert(size, origin int) []byte {
	links, runs := t.links[:size], t.runs[:size]
	link(links)
	segments := t.segments[:(size+segmentSpacing-1)/segmentSpacing]
	if clear(segments); len(segments) >= lanes {
		t.follow(links, segments)
	}
	for place, rest := links[origin]>>8, runs; len(rest) > 0; {
		s := segments[place/segmentSpacing]
		if place%segmentSpacing != 0 || s.end == s.first {
			rest[0], place, rest = byte(links[place]), links[place]>>8, rest[1:]
			continue
		}
		rows := t.followed[s.first:s.end]
		rows = rows[:min(len(rows), len(rest))]
		for i := range rows {
			rest[i] = rows[i][s.lane%lanes]
		}
		place, rest = s.next, rest[len(rows):]
	}
	return runs
}

// link adds the place of the next byte to each byte.
func link(links []uint32) {
	var next [256]uint32
	for _, value := range links {
		next[byte(value)]++
	}
	total := uint32(0)
	for value, count := range next {
		next[value], total = total, total+count
	}
	for i, value := range links {
		links[next[byte(value)]] |= uint32(i) << 8
		next[byte(value)]++
	}
}

// follow stops when a lane finds no segment left to start. The segments of the other lanes then end early.
func (t *transform) follow(links []uint32, segments []segment) {
	var places, current [lanes]uint32
	for lane := range uint32(lanes) {
		places[lane], current[lane], segments[lane].lane = lane*segmentSpacing, lane, lane
	}
	step := uint32(0)
	for started, busy := uint32(lanes), true; busy; {
		row := &t.followed[step]
		step++
		for lane := range uint32(lanes) {
			next := links[places[lane]]
			row[lane], places[lane] = byte(next), next>>8
			if next>>8%segmentSpacing != 0 {
				continue
			}
			if int(started) == len(segments) {
				busy = false
				continue
			}
			segments[current[lane]].end, segments[current[lane]].next = step, next>>8
			segments[started] = segment{lane: lane, first: step, end: step}
			places[lane], current[lane] = started*segmentSpacing, started
			started++
		}
	}
	for lane, s := range current {
		segments[s].end, segments[s].next = step, places[lane]
	}
}
