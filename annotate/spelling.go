package annotate

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

var (
	directives = []string{"work", "kernel", "code", "inline", "dmine", "unroll", "tile", "permute", "pack", "schedule"}
	clauses    = []string{"fma", "ftz", "fastmath", "on", "split"}
)

// Builtin reports whether //nu:name is one of nugo's own directives, whose name no macro may take.
// A macro may take the place of //nu:schedule, which is younger than macros.
func Builtin(name string) bool { return slices.Contains(directives, name) && name != "schedule" }

// resemblance matches a directive and its near misses: the prefix, the name, the rest.
// "un" needs a colon, since "un-pack" is English.
var resemblance = regexp.MustCompile(`(?is)^((?:///?|/\*+)` + space + `*(?:(?:nu|nugo)(?:` + space + `*[:：.;=-]+|` + space + `|_)|un:)` + space + `*)([\pL\pN_]*)(.*)$`)

// blanks include the no-break and ideographic spaces, which come with pasted text.
const (
	blanks = " \t\u00A0\u3000"
	space  = "[" + blanks + "]"
)

// A comment is the text of something that is, or resembles, a directive.
type comment struct {
	prefix, name, rest string
}

func splitComment(text string) (comment, bool) {
	m := resemblance.FindStringSubmatch(text)
	if m == nil {
		return comment{}, false
	}
	if strings.HasPrefix(text, "/*") {
		m[3] = strings.TrimSuffix(m[3], "*/")
	}
	return comment{m[1], m[2], strings.TrimSpace(m[3])}, true
}

// exact reports whether c is written as a directive, whatever its name.
func (c comment) exact() bool { return c.prefix == "//nu:" && (c.name != "" || c.rest == "") }

// tight reports whether the name follows a colon with no space, as prose never does.
func (c comment) tight() bool { return strings.HasSuffix(c.prefix, ":") }

// intended returns the name among known that a near miss was meant to be, or "".
func (c comment) intended(known []string) string {
	name := nearest(c.name, known)
	// "nu: time" is one letter from tile, and is prose.
	if !c.tight() && !sameLetters(strings.ToLower(c.name), name) {
		return ""
	}
	return name
}

// Mentions reports whether src may hold a directive or a near miss. It is much
// cheaper than parsing. macros names the directives that users have added.
func Mentions(src []byte, macros ...string) bool {
	for {
		i := bytes.IndexByte(src, '/')
		if i < 0 || i+1 == len(src) {
			return false
		}
		src = src[i:]
		if word := bytes.TrimLeft(src, "/*"+blanks); (src[1] == '/' || src[1] == '*') && len(word) >= 2 &&
			(bytes.EqualFold(word[:2], []byte("nu")) || bytes.EqualFold(word[:2], []byte("un"))) {
			line, _, _ := bytes.Cut(src, []byte("\n"))
			if c, ok := splitComment(string(line)); ok && (c.exact() || c.intended(slices.Concat(directives, macros)) != "") {
				return true
			}
		}
		src = src[1:]
	}
}

// nearest returns the candidate of which word is most likely a misspelling, or "".
func nearest(word string, candidates []string) string {
	word = strings.ToLower(word)
	best, least := "", 2+min(len(word)/6, 1)
	for _, c := range candidates {
		if d := distance(word, strings.ToLower(c)); d < least {
			best, least = c, d
		}
	}
	return best
}

// distance counts the insertions, deletions, changes and swaps that turn a into b.
func distance(a, b string) int {
	if len(a) > 2*len(b)+2 {
		return len(a)
	}
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			change := d[i-1][j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			d[i][j] = min(d[i-1][j]+1, d[i][j-1]+1, change)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}
