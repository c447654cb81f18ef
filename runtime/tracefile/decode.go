package tracefile

import (
	"encoding/json"
	"strings"
)

// decode reads a line into the zero Event. encoding/json would take most of the
// time of a check, so it gets only the lines that are not just as AppendLine writes them.
func (e *Event) decode(text []byte) error {
	if r := (rest{s: string(text)}); r.event(e) {
		return nil
	}
	*e = Event{}
	return json.Unmarshal(text, e)
}

// A rest is what is left of a line. Its methods mirror those of [line]: a key
// that is not next is left out, and anything unusual spoils the whole.
type rest struct {
	s       string
	spoiled bool
}

func (r *rest) event(e *Event) bool {
	r.need(`{"kind":`)
	e.Kind = Kind(r.quoted())
	e.ID, e.T, e.Dur = r.number("id"), r.number("t"), r.number("dur")
	e.Device, e.Stream = int(r.number("device")), int(r.number("stream"))
	r.list("after", func() { e.After = append(e.After, r.digits()) })
	e.Array, e.Name, e.Dir = r.number("array"), r.text("name"), r.text("dir")
	e.Offset, e.Bytes, e.Items = r.number("offset"), r.number("bytes"), r.number("items")
	r.list("uses", func() {
		r.need(`{"array":`)
		e.Uses = append(e.Uses, Use{r.digits(), r.text("name"), r.text("mode"), r.number("offset"), r.number("bytes"), r.flag("shared")})
		r.need("}")
	})
	e.Class = r.text("class")
	addr := r.number("addr")
	e.Addr, e.Zero, e.Shared, e.Staged = uint64(addr), r.flag("zero"), r.flag("shared"), r.flag("staged")
	e.Discard, e.Last, e.Why, e.Pos = r.flag("discard"), r.flag("last"), r.text("why"), r.text("pos")
	return !r.spoiled && addr >= 0 && r.s == "}"
}

func (r *rest) skip(prefix string) (found bool) {
	r.s, found = strings.CutPrefix(r.s, prefix)
	return found
}

func (r *rest) need(prefix string) { r.spoiled = !r.skip(prefix) || r.spoiled }

func (r *rest) key(k string) bool {
	ahead := *r
	if !ahead.skip(`,"`) || !ahead.skip(k) || !ahead.skip(`":`) {
		return false
	}
	*r = ahead
	return true
}

func (r *rest) number(k string) int64 {
	if !r.key(k) {
		return 0
	}
	return r.digits()
}

func (r *rest) text(k string) string {
	if !r.key(k) {
		return ""
	}
	return r.quoted()
}

func (r *rest) flag(k string) bool {
	if !r.key(k) {
		return false
	}
	r.need("true")
	return true
}

func (r *rest) list(k string, element func()) {
	if r.key(k) {
		r.need("[")
		for element(); r.skip(","); {
			element()
		}
		r.need("]")
	}
}

func (r *rest) digits() (v int64) {
	negative, n := r.skip("-"), 0
	for ; n < len(r.s) && '0' <= r.s[n] && r.s[n] <= '9'; n++ {
		v = 10*v + int64(r.s[n]-'0')
	}
	r.spoiled = r.spoiled || n == 0 || n > 18 || n > 1 && r.s[0] == '0'
	if r.s = r.s[n:]; negative {
		return -v
	}
	return v
}

func (r *rest) quoted() string {
	r.need(`"`)
	s := r.s[:plainPrefix(r.s)]
	r.s = r.s[len(s):]
	r.need(`"`)
	return s
}
