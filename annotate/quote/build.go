package quote

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/nugo-gpu/nugo/internal/front/syntax"
)

// Stmt fills in a template. Several statements become a block.
//
// Each name that the template itself declares is made fresh, so it cannot
// capture a name in what fills a hole. A //nu: directive on a line of its own
// marks the statement below it, and its arguments may be holes or those names.
func Stmt(template string, vars Vars) ast.Stmt {
	list, directives := parseStmts(template)
	block := fill(&ast.BlockStmt{List: list}, vars, directives)
	if len(block.List) == 1 {
		return block.List[0]
	}
	return block
}

// Expr fills in a template, as Stmt does. Operands keep their grouping: $x * 2 doubles all of a + b.
func Expr(template string, vars Vars) ast.Expr {
	plain, directives := encode(template)
	e, err := parser.ParseExpr(plain)
	if err != nil {
		panic(fmt.Sprintf("quote: %q is not an expression: %v", template, err))
	}
	return fill(e, vars, directives)
}

var serial atomic.Int64

// Fresh returns a name that is like no other, for use in several templates. stem makes it readable.
func Fresh(stem string) *ast.Ident {
	return ast.NewIdent(stem + syntax.Fresh + strconv.FormatInt(serial.Add(1), 10))
}

// directiveWord matches a word of a directive, with any sign that it is not a variable:
// the $ of a hole, the dot of a field, the colon before the directive's name, or the = of a clause.
var directiveWord = regexp.MustCompile(`[$.:]?[\pL\pN_]+=?`)

// fill returns a copy of template with its holes filled, and the names that it declares made fresh.
func fill[N ast.Node](template N, vars Vars, directives []string) N {
	lookup := func(name string) ast.Node {
		if vars[name] == nil {
			panic(fmt.Sprintf("quote: nothing is bound to $%s", name))
		}
		return vars[name]
	}
	fresh := map[string]*ast.Ident{}
	for name := range syntax.Declared(template) {
		fresh[name] = Fresh(name)
	}
	argument := func(word string) string {
		if name, isHole := strings.CutPrefix(word, "$"); isHole {
			return types.ExprString(fit(name, List{lookup(name)}, reflect.TypeFor[ast.Expr]())[0].(ast.Expr))
		}
		if id := fresh[word]; id != nil {
			return id.Name
		}
		return word
	}
	return syntax.Copy(template, func(n, parent ast.Node, slot reflect.Type) ([]ast.Node, bool) {
		if name, ok := hole(n, holeMark); ok {
			return fit(name, List{lookup(name)}, slot), true
		}
		if name, ok := hole(n, listMark); ok {
			list, ok := lookup(name).(List)
			if !ok {
				list = List{lookup(name)}
			}
			return fit(name, list, slot), true
		}
		if number, ok := hole(n, directiveMark); ok {
			i, _ := strconv.Atoi(number) // encode wrote it
			text := directiveWord.ReplaceAllStringFunc(directives[i], argument)
			return fit("", List{ast.NewIdent(text)}, slot), true // a name is printed as it stands
		}
		id, ok := n.(*ast.Ident)
		if sel, isField := parent.(*ast.SelectorExpr); !ok || fresh[id.Name] == nil || isField && sel.Sel == id {
			return nil, false
		}
		return []ast.Node{fresh[id.Name]}, true
	})
}

// fit returns nodes as values of the type slot.
func fit(name string, nodes List, slot reflect.Type) (fitted []ast.Node) {
	for _, n := range nodes {
		if e, ok := n.(ast.Expr); ok && slot == reflect.TypeFor[ast.Stmt]() {
			n = &ast.ExprStmt{X: e}
		}
		if !reflect.TypeOf(n).AssignableTo(slot) {
			panic(fmt.Sprintf("quote: $%s is a %T where the template needs an %s", name, n, slot))
		}
		fitted = append(fitted, n)
	}
	return fitted
}
