// Package host prints the Go code that launches marked loops and kernels, and splices it into the user's files.
package host

import (
	"strings"

	"github.com/dave/jennifer/jen"
)

// minVersion is the language version that generated code is written in. It is
// the last one in which loop variables have their old meaning, so an older file can be raised to it.
const minVersion = "go1.21"

// render prints code as it stands: formatting would move //line comments.
func render(code jen.Code) string {
	file := jen.NewFile("p")
	file.NoFormat = true
	file.Add(code)
	return strings.TrimSpace(strings.TrimPrefix(file.GoString(), "package p"))
}
