package engine

import "github.com/nugo-gpu/nugo/internal/plan"

// values is an instance's plan.Values, ready for use. No plan has any yet.
type values struct{}

// A reach is what one launch's variables say about its graph.
type reach struct{}

func (*values) start(*plan.Plan, []any)             {}
func (*values) resolve(*resolver, *plan.Plan) error { return nil }
func (*values) hold([]Root) bool                    { return true }
func (*values) isOutgrown() bool                    { return false }
func (*run) bindValues([]Root) error                { return nil }
func (*run) backUp() error                          { return nil }
func (*run) undo(*plan.Check) error {
	return refusal("a check failed that Go might not have reached")
}
func isNamed(*plan.TypeArg, any) bool { return true }
func (l *Loop) unsuited([]Root) *Failure {
	return l.instances[0].failure(stale("it was not translated for these type arguments"))
}
