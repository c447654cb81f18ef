package transforms

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/nest"
)

type work struct{ nest.Nest }

func (n *work) scheduleInner(any) []*ir.Stmt { return nest.Dmine(n.Nest, nil).Body }
