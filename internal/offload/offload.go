package offload

import (
	"github.com/nugo-gpu/nugo/annotate"
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/source"
)

// Loop translates a loop marked //nu:work. It may be called concurrently.
func Loop(_ source.Program, _ *source.Package, loop *annotate.Loop, _ Options) (*Unit, diag.List) {
	return nil, diag.List{{Pos: loop.Stmt.Pos(), Cause: "this loop is not translated", Remedy: "remove //nu:work"}}
}

// Kernel translates a function marked //nu:kernel, after checking its signature.
func Kernel(_ source.Program, _ *source.Package, fn *annotate.Func) (*Unit, diag.List) {
	return nil, diag.List{{Pos: fn.Decl.Pos(), Cause: "this kernel is not translated", Remedy: "remove //nu:kernel"}}
}

// Code checks that a function marked //nu:code can run on a device.
func Code(_ source.Program, _ *source.Package, fn *annotate.Func) diag.List {
	return diag.List{{Pos: fn.Decl.Pos(), Cause: "this function is not checked", Remedy: "remove //nu:code"}}
}
