package difftest

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Shrink returns the smallest loop like l that it finds within about the time given. It
// passes firstFailing up to batch candidates at a time, each with a name of its own, for the place of one that fails, or -1.
func Shrink(l Loop, budget time.Duration, batch int, firstFailing func([]Loop) int) Loop {
	deadline := time.Now().Add(budget)
	for tried := 0; time.Now().Before(deadline); {
		var loops []Loop
		sources := smaller(l.Source, tried, batch)
		for i, source := range sources {
			alias := fmt.Sprintf("%sv%d", l.Name, i)
			rename := strings.NewReplacer(l.Name, alias, launcherOf(l.Name), launcherOf(alias))
			loops = append(loops, Loop{alias, rename.Replace(source)})
		}
		if len(loops) == 0 {
			break
		}
		if at := firstFailing(loops); at >= 0 {
			l.Source, tried = sources[at], tried+at
		} else {
			tried += len(loops)
		}
	}
	return l
}

// Shrink returns a smaller loop that fails at the same stage.
func (t Tester) Shrink(f Failure, budget time.Duration) Failure {
	const batch = 12 // candidates share a build
	f.Loop = Shrink(f.Loop, budget, batch, func(loops []Loop) int {
		found, at := t.firstFailure(loops, f.Mode)
		if at >= 0 {
			f.Detail = strings.ReplaceAll(found.Detail, found.Name, f.Name)
		}
		return at
	})
	return f
}

// firstFailure returns the first of loops that fails in mode, and its place, or -1.
func (t Tester) firstFailure(loops []Loop, mode Mode) (Failure, int) {
	good, refused, err := t.build(loops)
	for i, l := range loops {
		var failures []Failure
		if mode.Name == "" {
			failures = refused
		} else if err == nil && slices.Contains(good, l) {
			_, failures, _ = t.compare([]Loop{l}, mode) // a candidate that plain Go cannot run is no use
		}
		for _, f := range failures {
			if f.Loop == l {
				return f, i
			}
		}
	}
	return Failure{}, -1
}

// smaller returns up to n valid files that each lack a part of source. They come in order, largest cut first, after skip others.
func smaller(source string, skip, n int) (files []string) {
	for _, e := range cuts(source) {
		file, err := repair(apply(source, e))
		if err != nil || len(file) >= len(source) {
			continue
		}
		if skip--; skip < 0 {
			if files = append(files, file); len(files) == n {
				break
			}
		}
	}
	return files
}

var directivesAbove = regexp.MustCompile(`(//nu:.*\n\s*)+$`)

// cuts lists the edits that keep a loop free of races: dropping a directive or a statement of the body,
// and replacing the value assigned to a variable by one of its operands.
func cuts(source string) (edits []edit) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", source, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	offset := fset.File(file.Pos()).Offset
	replace := func(n ast.Node, text string) { edits = append(edits, edit{offset(n.Pos()), offset(n.End()), text}) }
	for _, group := range file.Comments {
		for _, c := range group.List {
			if strings.HasPrefix(c.Text, "//nu:") && !strings.HasPrefix(c.Text, "//nu:work") {
				edits = append(edits, edit{offset(c.Pos()), offset(c.End()) + 1, ""})
			}
		}
	}
	marked := strings.Index(source, "//nu:work")
	if marked < 0 { // a kernel, whose phases come last
		marked = strings.Index(source, "//nu:code")
	}
	ast.Inspect(file, func(n ast.Node) bool {
		block, ok := n.(*ast.BlockStmt)
		if !ok {
			return true
		}
		for _, s := range block.List {
			start := offset(s.Pos())
			if start < marked {
				continue
			}
			line, _, _ := strings.Cut(source[start:], "\n")
			if !strings.Contains(line, keep) {
				edits = append(edits, edit{start - len(directivesAbove.FindString(source[max(start-200, 0):start])), offset(s.End()), ""})
			}
			if a, ok := s.(*ast.AssignStmt); ok && strings.HasPrefix(line, "v") {
				if b, ok := ast.Unparen(a.Rhs[0]).(*ast.BinaryExpr); ok {
					replace(a.Rhs[0], source[offset(b.X.Pos()):offset(b.X.End())])
					replace(a.Rhs[0], source[offset(b.Y.Pos()):offset(b.Y.End())])
				}
			}
		}
		return true
	})
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(b.end-b.start-len(b.text), a.end-a.start-len(a.text)) })
	return edits
}
