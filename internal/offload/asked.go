package offload

import (
	"go/token"
	"slices"

	"github.com/nugo-gpu/nugo/annotate"
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/transforms/schedule"
)

// An asked schedule is a //nu:schedule.
type asked struct {
	schedule.Schedule
	pos     token.Pos
	applied bool  // to some instance
	refusal error // by the first that could not take it
}

const pasteIt = "remove it, and start from the line that nugo explain then prints"

func parseAsked(loop *annotate.Loop) (all []*asked, errs diag.List) {
	for _, text := range loop.Schedules {
		s, err := schedule.Parse(text.Text)
		if err != nil {
			errs.Add(text.Pos, "cannot read //nu:schedule: "+err.Error(), pasteIt)
		}
		all = append(all, &asked{Schedule: s, pos: text.Pos})
	}
	return all, errs
}

// forInstance returns the schedules that name an instance and, for the targets that have no such, those that name none.
func forInstance(all []*asked, instance int) []*asked {
	return slices.DeleteFunc(slices.Clone(all), func(a *asked) bool {
		return a.Instance != instance && (a.Instance != 0 ||
			slices.ContainsFunc(all, func(other *asked) bool { return other.Instance == instance && other.Target == a.Target }))
	})
}

// askedErrors reports the schedules that no instance has taken.
func askedErrors(all []*asked) (errs diag.List) {
	for _, a := range all {
		if a.refusal == nil && !a.applied {
			errs.Add(a.pos, "this schedule applies to no instance of the loop", pasteIt)
		} else if !a.applied {
			errs.Add(a.pos, "this schedule cannot be applied: "+a.refusal.Error(), "change that, or "+pasteIt)
		}
	}
	return errs
}
