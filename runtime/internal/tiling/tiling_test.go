package tiling

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
)

// A stencil is memory[to+stride*i] = f(memory[from+stride*i], memory[from+stride*i+width]), for tasks of least iterations or more.
type stencil struct{ to, from, width, stride, trips, least int64 }

func (s stencil) loop() Loop {
	return Loop{s.trips, func(a, b int64) (Uses, bool) {
		at := coherence.Span{Lo: s.stride * a, Hi: s.stride*(b-1) + 1}
		return Uses{{at.Shift(s.to), at.Shift(s.to)}, {All: at.Hull(at.Shift(s.width)).Shift(s.from)}}, b-a >= s.least
	}}
}

func (s stencil) run(memory []uint32, from, to int64) {
	for i := s.stride * from; i < s.stride*to; i += s.stride {
		memory[s.to+i] += 3*memory[s.from+i] + 5*memory[s.from+i+s.width] + 1
	}
}

func loopsOf(stencils []stencil) (loops []Loop) {
	for _, s := range stencils {
		loops = append(loops, s.loop())
	}
	return loops
}

func TestAnyOrderOfARoundGivesTheSameResult(t *testing.T) {
	const size = 2000
	var longest int
	for seed := range uint64(1500) {
		rng := rand.New(rand.NewPCG(seed, 1))
		rarely := func(n int64) int64 { return rng.Int64N(n) * (rng.Int64N(8) / 7) }
		stencils, got := make([]stencil, 1+rng.IntN(12)), make([]uint32, 5*size)
		for i := range stencils {
			stride := 1 + rarely(3)
			stencils[i] = stencil{rng.Int64N(3)*(size+20) + rng.Int64N(3) + rarely(size), rng.Int64N(3)*(size+20) + rarely(size), rng.Int64N(5), stride, size/stride - rarely(size/3), 1 + rarely(40)}
		}
		want := slices.Clone(got)
		rounds, n := Plan(loopsOf(stencils), Shape{Homes: 1 + rng.Int64N(5), Margins: rng.Int64N(20), Tiles: 1 + rng.Int64N(30), Least: rng.Int64N(9)})
		for _, s := range stencils[:n] {
			s.run(want, 0, s.trips)
		}
		for _, round := range rounds {
			for len(round) > 0 {
				i := rng.IntN(len(round))
				for turns := 1 + rarely(1000); turns > 0 && len(round[i]) > 0; turns-- {
					task, s := round[i][0], stencils[round[i][0].Loop]
					require.GreaterOrEqual(t, task.To-task.From, s.least, "seed %d", seed)
					s.run(got, task.From, task.To)
					round[i] = round[i][1:]
				}
				round = slices.DeleteFunc(round, func(tasks []Task) bool { return len(tasks) == 0 })
			}
		}
		require.True(t, slices.Equal(want, got), "seed %d", seed)
		if len(rounds[1]) > 1 {
			longest = max(longest, n)
		}
	}
	require.Greater(t, longest, 5, "some plans have several seams and many loops")
}

func TestTimeStepsShareTiles(t *testing.T) {
	const size, steps = 10_000, 20
	var stencils []stencil
	for step := range int64(steps) {
		stencils = append(stencils, stencil{to: step%2*size + 1, from: (1 - step%2) * size, width: 2, stride: 1, trips: size - 2})
	}
	rounds, n := Plan(loopsOf(stencils), Shape{Homes: 4, Tiles: 10})
	require.Equal(t, steps, n)
	require.Len(t, rounds[0], 4)
	for _, home := range rounds[0] {
		for step, task := range home[:steps] {
			require.Equal(t, step, task.Loop)
			require.LessOrEqual(t, task.To-task.From, int64(size/4/10))
		}
	}
	for _, seam := range rounds[1] {
		last := seam[len(seam)-1]
		require.EqualValues(t, 2*(steps-1), last.To-last.From, "a seam grows by the stencil's reach")
	}
}
