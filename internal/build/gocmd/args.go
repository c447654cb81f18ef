package gocmd

import (
	"slices"
	"strings"
)

// A Flag is one flag of a go command line.
type Flag struct {
	Name  string
	Value string   // "true" for a switch with no value
	Args  []string // as written
}

// Flags are in the order given; the last of a name wins.
type Flags []Flag

// Value returns the value of a flag, and whether it was given.
func (fs Flags) Value(name string) (string, bool) {
	for _, f := range slices.Backward(fs) {
		if f.Name == name {
			return f.Value, true
		}
	}
	return "", false
}

// Args returns the flags as written, but for those named.
func (fs Flags) Args(except ...string) []string {
	var args []string
	for _, f := range fs {
		if !slices.Contains(except, f.Name) {
			args = append(args, f.Args...)
		}
	}
	return args
}

// A Line is the arguments of go build, install, run or test, taken apart.
type Line struct {
	Flags    Flags
	Patterns []string
	// Rest is for the program or the test binary.
	Rest []string
	// Unknown is the first flag that the go command is not known to have, or that lacks its value.
	Unknown string
}

var (
	switches = strings.Fields(`a n x v race msan asan cover work trimpath modcacherw linkshared buildvcs json`)
	valued   = strings.Fields(`C p asmflags buildmode compiler covermode coverpkg gccgoflags gcflags installsuffix
		ldflags mod modfile overlay pgo pkgdir tags toolexec o exec debug-actiongraph debug-runtime-trace debug-trace`)
	testSwitches = strings.Fields(`c artifacts benchmem failfast fullpath short`)
	testValued   = strings.Fields(`vet bench benchtime blockprofile blockprofilerate count coverprofile cpu cpuprofile
		fuzz fuzzminimizetime fuzztime list memprofile memprofilerate mutexprofile mutexprofilefraction outputdir
		parallel run shuffle skip timeout trace`)
)

// Parse takes apart the arguments of "go verb", by the go command's own rules.
func Parse(verb string, args []string) Line {
	if verb == "test" {
		return parseTest(args)
	}
	var l Line
	for len(args) > 0 && isFlag(args[0]) {
		if args[0] == "--" {
			args = args[1:]
			break
		}
		f, known := readFlag(args, switches, valued)
		if !known && l.Unknown == "" {
			l.Unknown = args[0]
		}
		l.Flags, args = append(l.Flags, f), args[len(f.Args):]
	}
	n := len(args)
	if verb == "run" {
		if i := slices.IndexFunc(args, func(a string) bool { return !strings.HasSuffix(a, ".go") }); i >= 0 {
			n = max(i, 1)
		}
	}
	l.Patterns, l.Rest = args[:n], args[n:]
	return l
}

// parseTest follows go test, which takes flags on both sides of the packages,
// and hands what it does not know to the test binary.
func parseTest(args []string) Line {
	var l Line
	closed := false       // no more packages can follow
	afterUnknown := false // the next word may be an unknown flag's value
	for len(args) > 0 {
		arg, mayBeValue := args[0], afterUnknown
		afterUnknown = false
		switch {
		case arg == "--" || arg == "-args" || arg == "--args", !isFlag(arg) && closed && !mayBeValue:
			l.Rest = append(l.Rest, args...)
			return l
		case !isFlag(arg) && closed:
			l.Rest, args = append(l.Rest, arg), args[1:]
		case !isFlag(arg):
			l.Patterns, args = append(l.Patterns, arg), args[1:]
		default:
			f, known := readFlag(args, slices.Concat(switches, testSwitches), slices.Concat(valued, testValued))
			if known {
				l.Flags = append(l.Flags, f)
			} else {
				l.Rest, afterUnknown = append(l.Rest, arg), !strings.Contains(arg, "=")
			}
			closed, args = closed || !known || l.Patterns != nil, args[len(f.Args):]
		}
	}
	return l
}

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

func readFlag(args, switches, valued []string) (f Flag, known bool) {
	name, value, inline := strings.Cut(strings.TrimLeft(args[0], "-"), "=")
	name = strings.TrimPrefix(name, "test.")
	switch takesValue := slices.Contains(valued, name); {
	case inline:
		return Flag{name, value, args[:1]}, takesValue || slices.Contains(switches, name)
	case takesValue && len(args) > 1:
		return Flag{name, args[1], args[:2]}, true
	}
	return Flag{name, "true", args[:1]}, slices.Contains(switches, name)
}

// defaults reads GOFLAGS.
func defaults(goflags string) Flags {
	var flags Flags
	for _, arg := range SplitQuoted(goflags) {
		f, _ := readFlag([]string{arg}, nil, nil)
		flags = append(flags, f)
	}
	return flags
}

// SplitQuoted splits at spaces outside quotes, as the go command does for GOFLAGS and -toolexec.
func SplitQuoted(s string) []string {
	var words []string
	for s = strings.TrimSpace(s); s != ""; s = strings.TrimSpace(s) {
		end := " "
		if s[0] == '"' || s[0] == '\'' {
			end, s = s[:1], s[1:]
		}
		var word string
		word, s, _ = strings.Cut(s, end)
		words = append(words, word)
	}
	return words
}

// JoinQuoted is the inverse of SplitQuoted.
func JoinQuoted(words ...string) string {
	quoted := make([]string, len(words))
	for i, w := range words {
		quote := "'"
		if strings.Contains(w, quote) {
			quote = `"`
		}
		quoted[i] = quote + w + quote
	}
	return strings.Join(quoted, " ")
}
