package tracefile

import (
	"strconv"
	"unicode/utf8"
)

// A line is JSON being written. encoding/json would take most of the time
// that an event may cost, and would make every event escape to the heap.
type line []byte

// AppendLine appends e and a newline, as encoding/json would read them back.
func (e *Event) AppendLine(b []byte) []byte {
	l := append(line(b), `{"kind":`...).quote(string(e.Kind))
	l = l.text("format", e.Format).number("version", int64(e.Version))
	l = l.number("id", e.ID).number("t", e.T).number("dur", e.Dur)
	if e.Kind == Copy || e.Kind == Fill || e.Kind == Move || e.Kind == Launch {
		// Zero is the commonest device and stream; a reader of the line should see it.
		l = strconv.AppendInt(l.key("device"), int64(e.Device), 10)
		l = strconv.AppendInt(l.key("stream"), int64(e.Stream), 10)
	} else {
		l = l.number("device", int64(e.Device)).number("stream", int64(e.Stream))
	}
	l = l.ids("after", e.After)
	l = l.number("array", e.Array).text("name", e.Name).text("dir", e.Dir)
	l = l.number("offset", e.Offset).number("bytes", e.Bytes).number("items", e.Items).uses(e.Uses)
	l = l.number("steps", e.Steps).texts("fused", e.Fused).text("class", e.Class)
	if e.Addr != 0 {
		l = strconv.AppendUint(l.key("addr"), e.Addr, 10)
	}
	l = l.flag("zero", e.Zero).flag("shared", e.Shared).flag("staged", e.Staged)
	l = l.flag("discard", e.Discard).flag("last", e.Last).flag("kept", e.Kept).flag("background", e.Background)
	l = l.flag("quicker", e.Quicker).number("digest", int64(e.Digest))
	return append(l.text("why", e.Why).text("pos", e.Pos).texts("callers", e.Callers), "}\n"...)
}

func (l line) key(k string) line {
	return append(append(append(l, `,"`...), k...), `":`...)
}

func (l line) number(k string, v int64) line {
	if v == 0 {
		return l
	}
	return strconv.AppendInt(l.key(k), v, 10)
}

func (l line) text(k, v string) line {
	if v == "" {
		return l
	}
	return l.key(k).quote(v)
}

func (l line) texts(k string, all []string) line {
	if len(all) == 0 {
		return l
	}
	l = append(l.key(k), '[')
	for _, s := range all {
		l = append(l.quote(s), ',')
	}
	l[len(l)-1] = ']'
	return l
}

func (l line) flag(k string, v bool) line {
	if !v {
		return l
	}
	return append(l.key(k), "true"...)
}

func (l line) ids(k string, ids []int64) line {
	open := false
	for _, id := range ids {
		switch {
		case id == 0:
			continue
		case open:
			l = append(l, ',')
		default:
			l, open = append(l.key(k), '['), true
		}
		l = strconv.AppendInt(l, id, 10)
	}
	if open {
		l = append(l, ']')
	}
	return l
}

func (l line) uses(uses []Use) line {
	if len(uses) == 0 {
		return l
	}
	l = append(l.key("uses"), '[')
	for i := range uses {
		u := &uses[i]
		l = strconv.AppendInt(append(l, `{"array":`...), u.Array, 10)
		l = l.text("name", u.Name).text("mode", u.Mode).number("offset", u.Offset).number("bytes", u.Bytes)
		l = append(l.flag("shared", u.Shared), "},"...)
	}
	l[len(l)-1] = ']'
	return l
}

// plainPrefix counts the bytes at the start of s that are ASCII, and need no escape.
func plainPrefix(s string) (n int) {
	for n < len(s) && ' ' <= s[n] && s[n] < utf8.RuneSelf && s[n] != '"' && s[n] != '\\' {
		n++
	}
	return n
}

func (l line) quote(s string) line {
	const hex = "0123456789abcdef"
	l = append(l, '"')
	plain := plainPrefix(s)
	l = append(l, s[:plain]...)
	for _, r := range s[plain:] {
		switch {
		case r == '"' || r == '\\':
			l = append(l, '\\', byte(r))
		case r < ' ':
			l = append(l, '\\', 'u', '0', '0', hex[r>>4], hex[r&15])
		default:
			l = utf8.AppendRune(l, r)
		}
	}
	return append(l, '"')
}
