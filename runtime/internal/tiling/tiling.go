// Package tiling orders the iterations of neighbouring loops, so that each core runs them all on a part of the data while that is in its cache.
//
// It knows a loop only by the addresses that ranges of its iterations use. So it serves
// time steps and the stages of a pipeline alike, under whatever names they reach their memory.
//
//	loop 3   0 0 0 1 1 1 1 1 s s s s s s 0 0 1 1 1 1 1 1
//	loop 2   0 0 0 0 1 1 1 1 1 s s s s 0 0 0 0 1 1 1 1 1
//	loop 1   0 0 0 0 0 1 1 1 1 1 s s 0 0 0 0 0 0 1 1 1 1
//	loop 0   0 0 0 0 0 0 1 1 1 1 1 0 0 0 0 0 0 0 0 1 1 1
//	         `---- first home ----' `--- second home ---'
//
// Homes run side by side, each a tile at a time: 0, then 1. They narrow from loop to loop, so that none needs another's
// results. The seams that this leaves, s, then run side by side too.
package tiling

import (
	"slices"
	"sort"

	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
)

// A Use is the addresses that some iterations may touch of one operand.
type Use struct{ All, Written coherence.Span }

// Uses are those of all operands.
type Uses []Use

// Join returns u, which it may change, with more uses. Those that overlap become one.
func (u Uses) Join(more Uses) Uses {
	for _, m := range more {
		if i := slices.IndexFunc(u, func(v Use) bool { return v.All.Overlaps(m.All) }); i >= 0 {
			u[i] = Use{u[i].All.Hull(m.All), u[i].Written.Hull(m.Written)}
		} else if !m.All.IsEmpty() {
			u = append(u, m)
		}
	}
	return u
}

// Size returns about how many bytes there are in uses that have been joined.
func (u Uses) Size() (size int64) {
	for _, v := range u {
		size += v.All.Len()
	}
	return size
}

// conflict reports whether the order of two uses matters.
func (u Uses) conflict(others Uses) bool {
	for _, a := range u {
		for _, b := range others {
			if a.Written.Overlaps(b.All) || a.All.Overlaps(b.Written) {
				return true
			}
		}
	}
	return false
}

// A Loop has iterations from zero up to Trips, which can run as one task.
type Loop struct {
	Trips int64
	// Reach returns what some iterations use, and whether they can be a task.
	Reach func(from, to int64) (_ Uses, ok bool)
}

// A Task is some iterations of one of the loops.
type Task struct {
	Loop     int
	From, To int64
}

// A Round is lists of tasks that may run side by side, each in its order.
type Round [][]Task

// A Shape says how finely to cut.
type Shape struct {
	Homes int64
	// Margins is how many of the widest margin would fill a home: at least 4. A loop that needs more is left to the next plan.
	Margins int64
	Tiles   int64 // in a home
	Least   int64 // iterations in a tile
}

// A stretch is a task with what it uses.
type stretch struct {
	Task
	uses Uses
}

// Plan returns the rounds that run the first n loops, as many as it can take together. n is zero if the first cannot have homes.
func Plan(loops []Loop, s Shape) (rounds []Round, n int) {
	// Homes have the even places, and seams the odd ones.
	places, used := make([][]stretch, 2*s.Homes-1), make([]Uses, 2*s.Homes-1)
	for margin := int64(0); n < len(loops); n++ {
		if n > 0 {
			margin = int64(float64(margin)/float64(loops[n-1].Trips)*float64(loops[n].Trips) + 0.5)
		}
		var parts []stretch
		if parts, margin = widen(loops[n], margin, loops[n].Trips/s.Homes/max(s.Margins, 4), used); parts == nil {
			break
		}
		for i, p := range parts {
			if p.Loop = n; p.From < p.To {
				places[i], used[i] = append(places[i], p), used[i].Join(p.uses)
			}
		}
	}
	var homes, seams Round
	for i, place := range places {
		if len(place) > 0 && i%2 == 0 {
			homes = append(homes, sweep(loops, place, s))
		} else if len(place) > 0 {
			seams = append(seams, sweep(loops, place, Shape{Tiles: 1}))
		}
	}
	return []Round{homes, seams}, n
}

// widen cuts a loop for the places that earlier loops have used, with about the narrowest margin that will do.
func widen(l Loop, least, most int64, used []Uses) (parts []stretch, margin int64) {
	homes := int64(len(used)+1) / 2
	for more := int64(0); l.Trips >= homes && least+more <= most; more = max(2*more, 1) {
		if parts = cut(l, homes, least+more); parts != nil && canFollow(parts, used) {
			return parts, least + more
		}
	}
	return nil, 0
}

// cut returns a loop's homes and seams in order, or nil if one cannot be a task. A seam has a margin on each side of where two homes would meet.
func cut(l Loop, homes, margin int64) []stretch {
	parts := make([]stretch, 2*homes-1)
	var from int64
	for i := range parts {
		p, next, ok := &parts[i], int64(i)/2+1, true
		p.From, p.To = from, l.Trips/homes*next+l.Trips%homes*next/homes
		if i%2 == 1 {
			p.To += margin
		} else if next < homes {
			p.To -= margin
		}
		if from = p.To; p.From < p.To {
			p.uses, ok = l.Reach(p.From, p.To)
		}
		if !ok {
			return nil
		}
	}
	return parts
}

// canFollow reports whether each of a loop's parts may run beside the others, and after what has been used in its own place.
// A seam also follows every home.
func canFollow(parts []stretch, used []Uses) bool {
	for i, p := range parts {
		for j, other := range parts {
			if j < i && p.uses.conflict(other.uses) || j != i && (i%2 == 0 || j%2 == 1) && p.uses.conflict(used[j]) {
				return false
			}
		}
	}
	return true
}

// sweep cuts the stretches of one place into tiles. Each loop goes as far as it can without touching what an earlier one has yet to use.
func sweep(loops []Loop, left []stretch, s Shape) (tasks []Task) {
	tiles := make([]int64, len(loops))
	for _, l := range left {
		tiles[l.Loop] = max((l.To-l.From)/s.Tiles, s.Least, 1)
	}
	// Two tiles that no later loop could follow show that none will.
	const mostAlone = 2
	for alone := 0; len(left) > 0; {
		alone++
		for i := range left {
			l := &left[i]
			tile, to := tiles[l.Loop], l.To
			if l.To-l.From >= tile+tile/2+1 && (i > 0 || len(left) > 1 && alone <= mostAlone) {
				to = l.From + tile
			}
			from := l.From
			if l.advance(loops[l.Loop], min(from+max(tile/4, 1), to), to, left[:i]); l.From == from {
				continue
			}
			if tasks = append(tasks, Task{l.Loop, from, l.From}); i > 0 {
				alone = 0
			}
		}
		for len(left) > 0 && left[0].From == left[0].To {
			left, alone = left[1:], 0
		}
	}
	return tasks
}

// advance takes a task off the front of s, if it can: one that ends from least to most, as late as the earlier stretches allow, or else all of s.
func (s *stretch) advance(l Loop, least, most int64, earlier []stretch) {
	var ok bool
	isBlocked := func(to int64) bool {
		uses := s.uses
		if ok = true; to < s.To {
			uses, ok = l.Reach(s.From, to)
		}
		return slices.ContainsFunc(earlier, func(e stretch) bool { return uses.conflict(e.uses) })
	}
	to := most
	if isBlocked(to) {
		if isBlocked(least) {
			return
		}
		to = least + int64(sort.Search(int(most-least-1), func(n int) bool { return isBlocked(least + int64(n) + 1) }))
		isBlocked(to) // for ok
	}
	var rest Uses
	if ok && to < s.To {
		rest, ok = l.Reach(to, s.To)
	}
	if ok {
		s.From, s.uses = to, rest
	} else if !isBlocked(s.To) {
		s.From, s.uses = s.To, nil
	}
}
