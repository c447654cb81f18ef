package offload

import "slices"

// InOrder reports whether some instance of a loop runs in phases. The original loop may then have to finish it.
func (u *Unit) InOrder() bool {
	return slices.ContainsFunc(u.Instances, func(in *Instance) bool { return in.Plan.Order != nil })
}
