package effects

import (
	"go/types"
	"slices"
	"strings"
)

// An origin says where a value, or the memory that an expression names, may come from.
// What is made by the code itself has none.
type origin struct {
	root    *types.Var // nil if nothing is known
	path    string
	indices string
	kind    kind
}

type kind int

const (
	held     kind = iota // it is what lies at the path
	resliced             // a slice of the slice that lies there
	address              // a pointer to what lies there, or a slice of the array that does
	reached              // anything that can be reached from there
)

type origins = []origin

// unknown is the origin of what a function that launches returns.
var unknown = origins{{kind: reached}}

// The steps of a path, but for fields.
const (
	pointee  = "*"
	elements = "[]"
	capacity = "[:]"
	inArray  = "[_]"
	exactly  = "[#]"
	anything = "~"
)

// longestPath ends the paths that a loop over a linked list would lengthen for ever.
const longestPath = 10

func union[T comparable](a, b []T) []T {
	a = slices.Clip(a)
	for _, x := range b {
		if !slices.Contains(a, x) {
			a = append(a, x)
		}
	}
	return a
}

func each(list origins, f func(origin) origin) (out origins) {
	for _, o := range list {
		out = union(out, origins{f(o)})
	}
	return out
}

// as returns the origins of a pointer to, a slice of, or anything made from what comes from list.
func as(k kind, list origins) origins {
	return each(list, func(o origin) origin {
		switch {
		case o.kind == held || k == reached:
			o.kind = k
		case k == address: // of a variable that holds a pointer or a slice
			o.kind = reached
		}
		return o
	})
}

// step returns the origins of what is one step on. index is for the step exactly.
func step(list origins, s, index string) origins {
	return each(list, func(o origin) origin {
		switch {
		case o.kind == reached:
		case o.kind == address && s == pointee:
			o.kind = held
		case len(steps(o.path)) >= longestPath:
			o.kind = reached
		case o.kind == address:
			o.path, o.kind = o.path+inArray, held
		case o.kind == resliced:
			o.path, o.kind = o.path+capacity, held
		case s == exactly:
			o.path, o.indices = o.path+s, o.indices+", "+index
		default:
			o.path += s
		}
		return o
	})
}

func steps(path string) (list []string) {
	for path != "" {
		n := 1 + strings.IndexAny(path[1:], "*.[~")
		if n == 0 {
			n = len(path)
		}
		list, path = append(list, path[:n]), path[n:]
	}
	return list
}

// follows reports whether a step leaves the memory that it starts in.
func follows(s string) bool { return s[0] != '.' && s != inArray }

// hops counts the pointers that a path follows.
func hops(path string) (n int) {
	for _, s := range steps(path) {
		if follows(s) {
			n++
		}
	}
	return n
}
