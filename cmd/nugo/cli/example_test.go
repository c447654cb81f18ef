package cli_test

import (
	"errors"
	"go/ast"

	"github.com/nugo-gpu/nugo/annotate/quote"
	"github.com/nugo-gpu/nugo/cmd/nugo/cli"
)

// This program is nugo with one more directive: //nu:dmine4 stands for //nu:work and //nu:dmine 4.
func ExampleMain() {
	cli.Main(quote.Macro{Name: "dmine4", Expand: func(loop ast.Stmt, args []string) (ast.Stmt, error) {
		if len(args) > 0 {
			return nil, errors.New("it takes no arguments; remove them")
		}
		return quote.Stmt("//nu:work\n//nu:dmine 4\n$loop", quote.Vars{"loop": loop}), nil
	}})
}
