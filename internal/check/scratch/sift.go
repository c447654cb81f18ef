package scratch

import (
	"errors"
	"strings"
)

// Sift returns the items that build together, and reports each of the others.
// Errors that name an item, as named tells, convict it at once; for a crash, the items are halved.
// The last call of build is for the items returned.
func Sift[T any](items []T, build func([]T) (Output, error), named func(T) string, report func(T, error)) ([]T, error) {
	for len(items) > 0 {
		out, err := build(items)
		if err == nil {
			break
		}
		var rest []T
		for _, item := range items {
			if at := strings.Index(out.Stderr, named(item)); at >= 0 {
				report(item, errors.New(Head(out.Stderr[at:], 1)))
			} else {
				rest = append(rest, item)
			}
		}
		if len(rest) == len(items) {
			if _, err := build(nil); err != nil {
				return nil, err
			}
			if rest = halve(items, err, build, report); len(rest) == len(items) {
				return nil, err
			}
		}
		items = rest
	}
	return items, nil
}

// halve finds which of items, which together fail with err, fail alone, and returns the others.
func halve[T any](items []T, err error, build func([]T) (Output, error), report func(T, error)) (good []T) {
	if len(items) == 1 {
		report(items[0], err)
		return nil
	}
	for _, half := range [][]T{items[:len(items)/2], items[len(items)/2:]} {
		if _, err := build(half); err != nil {
			half = halve(half, err, build, report)
		}
		good = append(good, half...)
	}
	return good
}
