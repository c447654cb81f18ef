package annotate

import (
	"go/ast"
	goparser "go/parser"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/diag"
)

func parse(src string) (*token.FileSet, *Set, diag.List, error) {
	fset := token.NewFileSet()
	file, err := goparser.ParseFile(fset, "p.go", src, goparser.ParseComments)
	if err != nil {
		return nil, nil, nil, err
	}
	pkg, err := new(types.Config).Check("p", fset, []*ast.File{file}, nil)
	if err != nil {
		return nil, nil, nil, err
	}
	set, errs := Parse(fset, pkg, []*ast.File{file})
	return fset, set, errs, nil
}

func TestMistakes(t *testing.T) {
	text, err := os.ReadFile("testdata/mistakes.txt")
	require.NoError(t, err)
	for _, newline := range []string{"\n", "\r\n"} {
		fset, _, errs, err := parse(strings.ReplaceAll(string(text), "\n", newline))
		require.NoError(t, err)
		got := map[int]string{}
		for _, e := range errs {
			got[fset.Position(e.Pos).Line] += e.Cause + "; " + e.Remedy
		}
		for i, line := range strings.Split(string(text), "\n") {
			if want := regexp.MustCompile("// want `(.*)`").FindStringSubmatch(line); want != nil {
				assert.Regexp(t, want[1], got[i+1], "line %d: %s", i+1, line)
				assert.True(t, Mentions([]byte(line)), line)
			} else {
				assert.Empty(t, got[i+1], "line %d: %s", i+1, line)
			}
		}
	}
}

// inNest returns a file with some comments above a nest of two loops.
func inNest(comments string) string {
	return "package p\nconst four = 4\nfunc f(a []int, n int, m struct{ data []int }) {\nconst two = 2\n" + comments +
		"\nfor i := range a {\nrow := i * n\nfor j := range n {\na[row+j]++\n}\n}\n}\n"
}

func TestArguments(t *testing.T) {
	work := func(w Work, n ...int) Loop {
		w.N = n
		return Loop{Work: &w}
	}
	for comments, want := range map[string]Loop{
		"//nu:work":                                work(Work{}),
		"//nu:work()":                              work(Work{}),
		"//nu:work 16 8":                           work(Work{}, 16, 8),
		"//nu:work(16, 8)":                         work(Work{}, 16, 8),
		"//nu:work (16,8) fma":                     work(Work{FMA: true}, 16, 8),
		"//nu:work ftz":                            work(Work{FTZ: true}),
		"//nu:work(16, fastmath)":                  work(Work{FastMath: true}, 16),
		"//nu:work\t_ four // why, (not":           work(Work{}, 0, 4),
		"//nu:work two * four 0x10\n\n// a remark": work(Work{}, 8, 16),
		"//nu:work split=len(a) / 4 fma":           work(Work{Split: "len(a) / 4", FMA: true}),
		"//nu:work split = max(n, 1)":              work(Work{Split: "max(n, 1)"}),
		"//nu:work 99999999999999999999":           work(Work{}, 1<<31-1),
		"//nu:dmine 6 _\n//nu:unroll(two)":         {Dmine: &Sizes{N: []int{6, 0}}, Unroll: &Sizes{N: []int{2}}},
		"//nu:tile 8\n//nu:permute j, i":           {Tile: &Sizes{N: []int{8}}, Permute: &Names{Names: []string{"j", "i"}}},
		"//nu:pack a m.data\n//nu:work":            {Work: &Work{}, Pack: &Names{Names: []string{"a", "m.data"}}},
	} {
		_, set, errs, err := parse(inNest(comments))
		require.NoError(t, err)
		require.Empty(t, errs, comments)
		require.Len(t, set.Loops, 1)
		for _, got := range set.Loops {
			assert.Equal(t, want, withoutPositions(*got), comments)
		}
	}
}

func withoutPositions(l Loop) Loop {
	l.Stmt = nil
	if l.Work != nil {
		l.Work.Pos = token.NoPos
	}
	for _, s := range []*Sizes{l.Dmine, l.Unroll, l.Tile} {
		if s != nil {
			s.Pos = token.NoPos
		}
	}
	for _, n := range []*Names{l.Permute, l.Pack} {
		if n != nil {
			n.Pos = token.NoPos
		}
	}
	return l
}

func TestBinding(t *testing.T) {
	_, set, errs, err := parse(`package p

// f has a doc comment.
//
//nu:inline

//nu:code
func f(n int) {
	//nu:work
rows:
	//nu:unroll 2
	for range n {
		continue rows
	}
}`)
	require.NoError(t, err)
	require.Empty(t, errs)
	require.Len(t, set.Funcs, 1)
	require.Len(t, set.Loops, 1)
	for decl, fn := range set.Funcs {
		assert.True(t, fn.Inline.IsValid() && fn.Code.IsValid())
		label := decl.Body.List[0].(*ast.LabeledStmt)
		loop := set.Loops[label.Stmt]
		assert.Same(t, label, loop.Label)
		assert.True(t, loop.Work != nil && loop.Unroll != nil)
	}
}

func TestSchedulesKeepTheirText(t *testing.T) {
	_, set, errs, err := parse(inNest("//nu:schedule cpu i() j#2(block=4) // why\r\n//nu:work\n// nu: schedule the rest later\n//nu:schedule\tgpu"))
	require.NoError(t, err)
	require.Empty(t, errs)
	var texts []string
	for _, loop := range set.Loops {
		for _, s := range loop.Schedules {
			texts = append(texts, s.Text)
		}
	}
	assert.Equal(t, []string{"cpu i() j#2(block=4)", "gpu"}, texts)

	for comments, want := range map[string]string{
		"//nu:schedule cpu i()":              "//nu:schedule is on a loop without //nu:work",
		"//nu:work\n// nu: schedule cpu i()": "is not a directive",
		"//nu:work\n//nu:shedule cpu i()":    "unknown directive",
	} {
		_, _, errs, _ := parse(inNest(comments))
		require.Len(t, errs, 1, comments)
		assert.Contains(t, errs[0].Cause, want)
	}
}

func TestMentionsPassesOverOrdinaryComments(t *testing.T) {
	assert.False(t, Mentions([]byte("// nu: viscosity\n// number of rows\n// until done\nx := a / nu /")))
	assert.False(t, Mentions([]byte("// nu:peel 2")))
	assert.True(t, Mentions([]byte("// nu:peel 2"), "peel"))
}

// FuzzParse checks that no comment makes Parse panic, that a directive is never
// ignored, and that Mentions misses nothing that Parse acts on.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"//nu:work(16, 16) fma", "//nu:work on=a split=func() int { return n }()", "// nu: wrok", "//nu:pack m.data `",
		"//nu:permute j i", "/* nu:tile 4 */", "//nu:", "//nu:unroll 1e400", "//nu:dmine )(", "//nu:work =", "// nu work (", "//nu:_",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, comment string) {
		src := inNest(comment)
		_, set, errs, err := parse(src)
		if err != nil {
			return
		}
		acted := len(errs)+len(set.Loops)+len(set.Funcs) > 0
		if regexp.MustCompile(`^//nu:\w`).MatchString(comment) {
			assert.True(t, acted, "ignored")
		}
		if acted {
			assert.True(t, Mentions([]byte(src)), "not mentioned")
		}
		for _, e := range errs {
			assert.True(t, e.Pos.IsValid() && e.Cause != "" && e.Remedy != "", "%+v", e)
		}
	})
}
