package record

import (
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

const runtimePrefix = "github.com/nugo-gpu/nugo/runtime/"

// callsBack lists the standard packages that may stand between two of the runtime's functions.
var callsBack = []string{"runtime", "sync", "slices", "maps", "iter", "sort", "reflect"}

// positions finds the user's source lines. It remembers them, because turning
// a program counter into text takes microseconds.
type positions struct {
	byPC   map[uintptr]string // "" for the runtime's own code
	byName map[string]string  // a plan's position, with its directory where that is known
}

// complete returns pos with its directory, or the user's nearest line if pos is empty.
func (p *positions) complete(pos string) string {
	if pos == "" {
		return p.caller()
	}
	full, ok := p.byName[pos]
	if !ok {
		full = pos
		dir, base := path.Split(p.caller())
		if name, _, _ := strings.Cut(pos, ":"); strings.HasPrefix(base, name+":") {
			full = dir + pos
		}
		p.byName[strings.Clone(pos)] = strings.Clone(full)
	}
	return full
}

// caller looks at the nearest frames first, because unwinding is the dearest part of an event.
func (p *positions) caller() string {
	var pcs [32]uintptr
	const own = 5 // Callers, and the recorder's functions
	if pos := p.first(pcs[:runtime.Callers(own, pcs[:6])]); pos != "" {
		return pos
	}
	return p.first(pcs[:runtime.Callers(own, pcs[:])])
}

func (p *positions) first(pcs []uintptr) string {
	for _, pc := range pcs {
		pos, ok := p.byPC[pc]
		if !ok {
			pos = userLine(pc)
			p.byPC[pc] = pos
		}
		if pos != "" {
			return pos
		}
	}
	return ""
}

func userLine(pc uintptr) string {
	f, _ := runtime.CallersFrames([]uintptr{pc}).Next()
	ours := strings.HasPrefix(f.Function, runtimePrefix) && !strings.HasSuffix(f.File, "_test.go")
	pkg, _, _ := strings.Cut(f.Function, ".")
	std := slices.Contains(callsBack, pkg)
	if ours || std || f.File == "" || strings.HasSuffix(f.File, ".nu.go") {
		return ""
	}
	return f.File + ":" + strconv.Itoa(f.Line)
}
