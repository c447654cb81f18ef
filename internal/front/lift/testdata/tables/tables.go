// Package tables has unexported variables, of which some are constant tables.
package tables

import (
	"math"
	"slices"

	"github.com/nugo-gpu/nugo/internal/front/lift/testdata/tables/internal/settings"
)

type polynomial []int

// Base may have changed since derived was initialised.
var Base = 4

var (
	names    = []string{"a", "bb"}
	infinity = math.Inf(1)
	sorted   = [...]int{1, 3, 5}
	square   = polynomial{1, 0, 0}
	returned = []int{1, 2}
	zero     [2]int

	assigned  = [2]int{1, 2}
	sliced    = [2]int{1, 2}
	reversed  = []int{1, 2}
	mutated   = polynomial{1, 2}
	published = []int{1, 2}
	leaked    = []int{1, 2}
	copiedOut = [][]int{{1}}
	derived   = Base * 2
	inexact   = math.Log(3)
	whole, _  = math.Modf(2.5)
)

func (p polynomial) at(x int) (y int) {
	for _, c := range p {
		y = y*x + c
	}
	return y
}

func (p polynomial) negate() { p[0] = -p[0] }
func table() []int           { return returned }
func leak() []int            { return leaked }

// Change writes to the variables that are not constant, each in its own way.
func Change() []int {
	assigned[0]++
	var view = sliced[:]
	view[0] = 0
	slices.Reverse(reversed)
	mutated.negate()
	leak()[0] = 0
	rows := make([][]int, 1)
	copy(rows, copiedOut)
	rows[0][0] = 0
	settings.Scale++
	return published
}

// Constant reads all the constant tables.
func Constant(i int) int {
	at, _ := slices.BinarySearch(sorted[:], i)
	return len(names[i%2]) + int(min(float64(i), infinity)) + at + square.at(i) + table()[i%2] + zero[i%2]
}

// Each of these reads one other variable.

func Assigned() int  { return assigned[0] }
func Sliced() int    { return sliced[0] }
func Reversed() int  { return reversed[0] }
func Mutated() int   { return mutated[0] }
func Published() int { return published[0] }
func Leaked() int    { return leaked[0] }
func CopiedOut() int { return copiedOut[0][0] }
func Derived() int   { return derived }
func Inexact() int   { return int(inexact) }
func Whole() int     { return int(whole) }
func Scale() int     { return settings.Scale }
