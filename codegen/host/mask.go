package host

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

// bracket records, around an edit in an overlay, the text that it replaced and a mark for its position.
func bracket(text, mark string, replaced []byte) string {
	return fmt.Sprintf(" /*nu<*/%s /*nu>%x %x*/", text, mark, replaced)
}

var (
	bracketed = regexp.MustCompile(`(?s)/\*nu<\*/(.*?)/\*nu>(\w*) (\w*)\*/`)
	masked    = regexp.MustCompile(`(?s)/\*nu<(\d+)\*/.*?\*/(.*?) /\*nu>\*/`)
)

// Mask hides the generated code in the text of File.Overlay from a tool that
// only inserts code, so that the cover tool counts the user's statements and no others.
// unmask puts the generated code into the tool's output.
func Mask(overlay []byte) (users []byte, unmask func([]byte) []byte) {
	var tail []byte
	if at := bytes.LastIndex(overlay, []byte(tailComment)); at >= 0 {
		overlay, tail = overlay[:at], overlay[at:]
	}
	var generated, replaced [][]byte
	users = bracketed.ReplaceAllFunc(overlay, func(edit []byte) []byte {
		m := bracketed.FindSubmatch(edit)
		mark, _ := hex.AppendDecode(nil, m[2]) // bracket wrote them
		original, _ := hex.AppendDecode(nil, m[3])
		generated, replaced = append(generated, m[1]), append(replaced, original)
		return fmt.Appendf(nil, "/*nu<%d*/%s%s /*nu>*/", len(generated)-1, mark, original)
	})
	return users, func(out []byte) []byte {
		return append(masked.ReplaceAllFunc(out, func(edit []byte) []byte {
			m := masked.FindSubmatch(edit)
			i, _ := strconv.Atoi(string(m[1]))
			// What the tool put just before a loop goes before its launch.
			inserted, ok := bytes.CutSuffix(m[2], replaced[i])
			if !ok {
				inserted = nil
			}
			return slices.Concat(inserted, generated[i])
		}), tail...)
	}
}
