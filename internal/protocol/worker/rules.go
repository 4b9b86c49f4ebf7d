package worker

import (
	"context"
	"fmt"
	"io"
	"maps"
	"sync"
	"weak"

	"github.com/wordmill/wordmill/internal/counting/combine"
	"github.com/wordmill/wordmill/internal/counting/mapper"
	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
)

// minTableMemory is the smallest table that is of use. With less, a map task would only spill.
const minTableMemory = 4 << 20

// loadRules returns the job's rules, and how much of the task's memory is left beside them and the reader.
// Tasks share the rules, but each one counts their full size, because it may be the only task.
func (a *attempt) loadRules(ctx context.Context, memory, forReader int64) (rules *words.Rules, left int64, err error) {
	settings, err := a.readSettings(ctx)
	if err != nil {
		return nil, 0, err
	}
	if left = memory - forReader - settings.Memory(); a.spec.Counting.Mapper != "" {
		left -= mapper.Memory
	}
	if a.spec.Grouped() {
		left -= combine.GrouperMemory
	}
	if left < minTableMemory {
		return nil, 0, tooSmallError{"counting with this job's settings and lists of words", memory, memory + minTableMemory - left}
	}
	rules, err = sharedRules.compile(settings)
	return rules, left, err
}

// readSettings fetches the lists of words that the job names.
func (a *attempt) readSettings(ctx context.Context) (s words.Settings, err error) {
	s = words.Settings{Counting: a.spec.Counting, Lists: words.Lists{}}
	for _, digest := range s.Attachments() {
		if s.Lists[digest], err = a.readAttachment(ctx, digest); err != nil {
			return s, err
		}
	}
	return s, nil
}

func (a *attempt) readAttachment(ctx context.Context, digest string) ([]byte, error) {
	if digest == "" {
		return nil, nil
	}
	at := a.spec.Attachment(digest)
	object, err := a.system.Store.Stat(ctx, at)
	if err != nil {
		return nil, err
	}
	data := make([]byte, min(object.Size, words.MaxPhrasesSize))
	body, err := a.system.Store.Open(ctx, at, "", 0, int64(len(data)))
	if err != nil {
		return nil, err
	}
	defer body.Close()
	if _, err := io.ReadFull(body, data); err != nil {
		return nil, err
	}
	if words.Digest(data) != digest {
		return nil, fmt.Errorf("%s is damaged: it does not match its checksum", at)
	}
	return data, nil
}

// rulesCache lets tasks that count alike share one dictionary and one set of
// stop words. The garbage collector frees them once no task uses them.
type rulesCache struct {
	mutex sync.Mutex
	rules map[job.Counting]weak.Pointer[words.Rules]
}

var sharedRules = rulesCache{rules: map[job.Counting]weak.Pointer[words.Rules]{}}

func (c *rulesCache) compile(settings words.Settings) (*words.Rules, error) {
	key := settings.Counting
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if rules := c.rules[key].Value(); rules != nil {
		return rules, nil
	}
	maps.DeleteFunc(c.rules, func(_ job.Counting, rules weak.Pointer[words.Rules]) bool { return rules.Value() == nil })
	rules, err := words.Compile(settings)
	c.rules[key] = weak.Make(rules)
	return rules, err
}
