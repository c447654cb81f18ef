package engine

import (
	"fmt"
	"go/version"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
)

// lastKnownGo is the latest compiler of which it is known where closures keep their variables.
const lastKnownGo = "go1.27"

var closuresKnown = sync.OnceValue(func() bool {
	v := version.Lang(strings.Fields(runtime.Version())[0])
	return runtime.Compiler == "gc" && v != "" && version.Compare(v, lastKnownGo) <= 0
})

// A content is what an interface or a function value holds.
type content struct {
	typ  reflect.Type // of an interface's value
	name string
	file string
	line int
}

// contents has a *content for each word that has been identified.
var contents sync.Map

// firstWord returns what tells the contents of the interface or function value at p apart, or nil for nil.
func firstWord(p unsafe.Pointer, kind plan.LinkKind) unsafe.Pointer {
	if p == nil {
		return nil
	}
	word := *(*unsafe.Pointer)(p)
	if word != nil && kind == plan.ToFunc {
		return *(*unsafe.Pointer)(word)
	}
	return word
}

func identify(word unsafe.Pointer, kind plan.LinkKind) *content {
	if c, ok := contents.Load(word); ok {
		return c.(*content)
	}
	c := new(content)
	if kind == plan.ToFunc {
		c.locate(uintptr(word))
	} else {
		var holder any
		if *(*unsafe.Pointer)(unsafe.Pointer(&holder)) = word; kind == plan.ToInterface { // an itab has the type second
			*(*unsafe.Pointer)(unsafe.Pointer(&holder)) = *(*unsafe.Pointer)(unsafe.Add(word, wordSize))
		}
		c.typ = reflect.TypeOf(holder)
		c.name = spelling(c.typ)
	}
	contents.Store(word, c)
	return c
}

// locate names the function that starts at pc. Its first instruction may belong to a function that it has inlined.
func (c *content) locate(pc uintptr) {
	frames := runtime.CallersFrames([]uintptr{pc + 1, 0}) // without a second entry, only the innermost frame is given
	for more := true; more && c.name == ""; {
		var f runtime.Frame
		if f, more = frames.Next(); f.Func != nil {
			c.name, c.file = f.Function, f.File
			if line := reflect.ValueOf(f).FieldByName("startLine"); line.IsValid() {
				c.line = int(line.Int())
			}
		}
	}
}

// spelling returns a type's name as a plan has it.
func spelling(t reflect.Type) string {
	switch {
	case t.PkgPath() != "":
		return t.PkgPath() + "." + t.Name()
	case t.Name() != "":
		return t.Name()
	case t.Kind() == reflect.Pointer:
		return "*" + spelling(t.Elem())
	case t.Kind() == reflect.Slice:
		return "[]" + spelling(t.Elem())
	case t.Kind() == reflect.Array:
		return "[" + strconv.Itoa(t.Len()) + "]" + spelling(t.Elem())
	}
	return t.String()
}

func (c *content) is(d *plan.Dynamic) bool {
	switch t := c.typ; {
	case d.File != "":
		return c.line == d.Line && closuresKnown() && c.isLiteral(d)
	case !isAmong(c.name, d.Names):
		return false
	case t == nil:
		return true
	case t.Kind() == reflect.Pointer:
		return int64(t.Elem().Size()) == d.Size
	}
	return int64(c.typ.Size()) == d.Size
}

// mainPath is the import path of this program's package main.
var mainPath = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Path != "" {
		return info.Path
	}
	return "main"
})

// isAmong reports whether a name is one of a plan's, which may call package main by its path.
func isAmong(name string, names []string) bool {
	return slices.Contains(names, name) || slices.ContainsFunc(names, func(n string) bool { return strings.ReplaceAll(n, mainPath()+".", "main.") == name })
}

// isLiteral compares the file, package and declaration of a function literal.
func (c *content) isLiteral(d *plan.Dynamic) bool {
	// The module cache adds versions to paths, and writes a capital as ! and the small letter.
	parts := strings.Split(strings.ToLower(strings.ReplaceAll(c.file, "!", "")), "/")
	for i := range parts[:len(parts)-1] {
		parts[i], _, _ = strings.Cut(parts[i], "@v")
	}
	if !strings.HasSuffix("/"+strings.Join(parts, "/"), "/"+strings.ToLower(d.File)) {
		return false
	}
	last := strings.LastIndexByte(c.name, '/') + 1
	dot := last + strings.IndexByte(c.name[last:], '.') + 1
	// A copy that was inlined belongs to its caller's package, and has its callers' names in front.
	at := strings.Index("."+strings.NewReplacer("(*", "", ")", "", "[...]", "").Replace(c.name[dot:]), "."+d.Around+".")
	return at >= 0 && isAmong(c.name[:dot], d.Names) || at > 0 && !d.Program
}

// unforeseen says why a loop cannot run with c in a variable.
func (c *content) unforeseen(variable string) string {
	what := "a " + c.name
	if c.typ == nil {
		if what = fmt.Sprintf("the function %s (%s:%d)", c.name, filepath.Base(c.file), c.line); !closuresKnown() {
			return variable + " holds " + what + ", and this nugo cannot read the closures of " + runtime.Version()
		}
	}
	return variable + " holds " + what + ", for which it was not translated (see nugo explain)"
}

// A guard is a plan.Guard, with what launches have learnt about it.
type guard struct {
	path atomic.Pointer[path]
	// The words that last passed and failed.
	passed, failed atomic.Uintptr
	content        atomic.Pointer[content]
}

// failedGuard returns the index of the first guard that does not hold, and its variable's first word; or -1.
func (v *values) failedGuard(roots []Root) (int, unsafe.Pointer) {
	for i := range v.guards {
		g, want := &v.guards[i], &v.Guards[i]
		if g.path.Load() == nil && !v.findGuarded(i, roots) {
			return i, nil
		}
		word := firstWord(g.path.Load().find(roots), want.Kind)
		switch {
		case word == nil || want.Is.Names == nil:
			if word != nil || want.Is.Names != nil {
				return i, word
			}
		case uintptr(word) == g.passed.Load():
		case uintptr(word) != g.failed.Load() && identify(word, want.Kind).is(&want.Is):
			g.content.Store(identify(word, want.Kind))
			g.passed.Store(uintptr(word))
		default:
			g.failed.Store(uintptr(word))
			return i, word
		}
	}
	return -1, nil
}

// findGuarded resolves the path of the ith guard, once those before it have held.
func (v *values) findGuarded(i int, roots []Root) bool {
	r := resolver{globals: v.globals, values: v}
	for _, root := range roots {
		r.roots = append(r.roots, reflect.TypeOf(root.Type))
	}
	g := &v.Guards[i]
	c := r.follow(g.Name, g.Path)
	c.expect(c.typ.Kind() == reflect.Func && g.Kind == plan.ToFunc || c.typ.Kind() == reflect.Interface && g.Kind != plan.ToFunc, string(g.Kind))
	if c.err == nil {
		v.guards[i].path.Store(&c.path)
	}
	return c.err == nil
}

// held returns the type that a guard has found in the interface at a path, or nil.
func (v *values) held(p plan.Path) reflect.Type {
	for i, g := range v.Guards {
		if c := v.guards[i].content.Load(); c != nil && samePath(g.Path, p) {
			return c.typ
		}
	}
	return nil
}

// hold reports whether the instance is the one for what the roots' interfaces and function values hold.
func (v *values) hold(roots []Root) bool {
	if v.guards == nil && !v.Roomier {
		return true
	}
	i, _ := v.failedGuard(roots)
	return i < 0 && !v.outgrown.Load()
}

// isNamed reports whether a type argument has one of the names that tell it from others of its kind.
func isNamed(arg *plan.TypeArg, pointer any) bool {
	if arg.Names == nil {
		return true
	}
	t := reflect.TypeOf(pointer).Elem()
	name, ok := spellings.Load(t)
	if !ok {
		name, _ = spellings.LoadOrStore(t, spelling(t))
	}
	return isAmong(name.(string), arg.Names)
}

var spellings sync.Map

// unsuited says why none of a loop's instances suits the roots. That is a failure if only stale code can be the cause.
func (l *Loop) unsuited(roots []Root) *Failure {
	first, furthest, why := &l.instances[0], -1, ""
	if first.more.told.Load() {
		return nil
	}
	for i := range l.instances {
		in := &l.instances[i]
		if !in.suitsTypes(roots) {
			if why == "" && in.Version > 1 { // The first version had an instance for every type argument.
				why = "it was not translated for these type arguments"
			}
		} else if k, word := in.more.failedGuard(roots); k > furthest {
			g := &in.Values.Guards[k]
			if furthest, why = k, g.Name+" is nil"; word != nil {
				why = identify(word, g.Kind).unforeseen(g.Name)
			}
		}
	}
	if why == "" {
		return first.failure(stale("it was not translated for these type arguments"))
	}
	_ = first.tell(why) // the caller has its own words for the trace
	return nil
}

// tell says, once for each instance, why a loop has been left to plain Go.
func (in *instance) tell(why string) refusal {
	if !in.more.told.Swap(true) {
		fmt.Fprintf(os.Stderr, "nugo: the %s runs as plain Go: %s\n", in.what(), why)
	}
	return refusal(why)
}
