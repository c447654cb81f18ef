package host

import (
	"go/ast"
	"slices"

	"github.com/nugo-gpu/nugo/codegen/host/effects"
	"github.com/nugo-gpu/nugo/internal/front/source"
)

// Connect decides where the functions of these files keep slices on the device, within one and from call to call.
// load, if not nil, returns another package whose functions may be looked into, or nil.
func Connect(files []*File, load func(from *source.Package, path string) *source.Package) {
	c := connection{Program: effects.NewProgram(), byFunc: map[*effects.Func]*flow{}, byMethod: map[string][]*flow{}}
	c.Load = load
	var flows []*flow
	for _, file := range files {
		file.residency = residency{loops: map[ast.Stmt]loopResidency{}}
		marked := map[ast.Stmt]Loop{}
		for _, loop := range file.Loops {
			marked[loop.Stmt] = loop
			for _, root := range loop.Unit.Roots {
				if root.Kind == source.Shared {
					c.Lend(root.Var)
				}
			}
		}
		for _, fn := range c.Add(file.Package, file.Syntax) {
			f := &flow{File: file, program: c.Program, fn: fn, marked: marked}
			flows, c.byFunc[fn] = append(flows, f), f
		}
	}
	c.findLaunches(flows)
	flows = slices.DeleteFunc(flows, func(f *flow) bool { return !f.fn.Launches })
	for _, f := range flows {
		f.try()
	}
	for _, f := range flows {
		if f.pays {
			c.shareWithCallees(f)
		}
	}
	flows = slices.DeleteFunc(flows, func(f *flow) bool { return !f.pays && !f.joins })
	for _, f := range flows {
		f.plan()
	}
	findLate(flows)
}

// Changes reports whether the file's overlay differs from it.
func (f *File) Changes() bool { return len(f.Loops)+len(f.Kernels)+len(f.residency.functions) > 0 }

type connection struct {
	*effects.Program
	byFunc   map[*effects.Func]*flow
	byMethod map[string][]*flow // those that launch, and that an interface can lead to
}

// findLaunches finds the functions with marked loops, and those that call them.
func (c *connection) findLaunches(flows []*flow) {
	type target struct {
		fn     *effects.Func
		method string
	}
	callers := map[target][]*flow{}
	var found []*flow
	for _, f := range flows {
		f.eachLaunch(func(_ []ast.Node, fn *effects.Func, method string) {
			if t := (target{fn, method}); t == (target{}) {
				found = append(found, f)
			} else {
				callers[t] = append(callers[t], f)
			}
		})
	}
	for i := 0; i < len(found); i++ {
		f := found[i]
		if f.fn.Launches {
			continue
		}
		f.fn.Launches, found = true, append(found, callers[target{fn: f.fn}]...)
		if name := f.method(); name != "" {
			if !c.Methods[name] {
				found = append(found, callers[target{method: name}]...)
			}
			c.Methods[name], c.byMethod[name] = true, append(c.byMethod[name], f)
		}
	}
}

// shareWithCallees makes the functions that f calls with its scope open join it.
func (c *connection) shareWithCallees(f *flow) {
	for _, call := range f.calls {
		callees := c.byMethod[call.Method]
		if call.Func != nil {
			callees = []*flow{c.byFunc[call.Func]}
		}
		for _, callee := range callees {
			first := !callee.joins
			callee.joins, callee.dispatched = true, callee.dispatched || call.Func == nil
			if first {
				c.shareWithCallees(callee)
			}
		}
	}
}
