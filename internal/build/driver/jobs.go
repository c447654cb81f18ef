package driver

import (
	"fmt"
	"go/token"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/front/load"
)

// A job translates one loop or function.
type job struct {
	pos token.Pos
	run func() diag.List
}

// run runs jobs on all processors. The order of their errors does not depend on timing.
func run(jobs []job) diag.List {
	errs := make([]diag.List, len(jobs))
	slots := make(chan struct{}, runtime.GOMAXPROCS(0))
	var running sync.WaitGroup
	for i, j := range jobs {
		slots <- struct{}{}
		running.Go(func() {
			errs[i] = j.guarded()
			<-slots
		})
	}
	running.Wait()
	return slices.Concat(errs...)
}

// guarded turns a bug in the translator into an error at the code that met it.
func (j job) guarded() (errs diag.List) {
	defer func() {
		if cause := recover(); cause != nil {
			errs.Add(j.pos, Internal(cause), "this is a bug in nugo, so please report it, and remove the directive meanwhile")
		}
	}()
	return j.run()
}

// Internal describes a panic that is being recovered, and names the function that raised it.
func Internal(cause any) string {
	pcs, where := make([]uintptr, 1024), ""
	frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs)])
	for more, found := true, false; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		name, ours := strings.CutPrefix(frame.Function, load.Module+"/")
		if frame.Function == "runtime.gopanic" { // what came before has only passed the panic on
			found = false
		} else if ours && !found {
			where, found = fmt.Sprintf(" in %s, line %d", name, frame.Line), true
		}
	}
	return fmt.Sprintf("internal error%s: %v", where, cause)
}
