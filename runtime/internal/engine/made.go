package engine

import (
	"reflect"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
)

// madeRows is a plan.Made, as offsets.
type madeRows struct {
	path
	typ      reflect.Type // of the slice of rows
	len, cap []madeTerm
}

type madeTerm struct {
	plan.Term
	params []scalar
}

func (v *values) resolveMade(r *resolver) (err error) {
	terms := func(list []plan.Term) (out []madeTerm) {
		for _, t := range list {
			params, failure := r.scalars(t.Params)
			if out = append(out, madeTerm{t, params}); failure != nil {
				err = failure
			}
		}
		return out
	}
	for _, m := range v.Made {
		c := r.follow(m.Name, m.Path)
		if c.expect(c.typ.Kind() == reflect.Slice && c.typ.Elem().Kind() == reflect.Slice, "a slice of slices"); c.err != nil {
			return stale("%s: %w", m.Name, c.err)
		}
		v.made = append(v.made, madeRows{c.path, c.typ, terms(m.Len), terms(m.Cap)})
	}
	return err
}

func sum(terms []madeTerm, roots []Root, iteration int64) (total int64) {
	for _, t := range terms {
		product := t.Factor
		for i := range t.params {
			product *= int64(t.params[i].word(t.params[i].find(roots)))
		}
		for range t.Power {
			product *= iteration
		}
		total += product
	}
	return total
}

// makeRows makes the rows that the iterations would. It leaves to the original loop what would panic.
func (r *run) makeRows(roots []Root) error {
	for _, m := range r.more.made {
		var header sliceHeader // a copy, since the variable may be on the caller's stack
		if at := m.find(roots); at != nil {
			header = *(*sliceHeader)(at)
		}
		if r.config.Check {
			return r.tell("NU_CHECK cannot compare rows that a loop makes")
		} else if int64(header.len) < r.trips {
			return refusal("it has more iterations than rows")
		}
		rows := reflect.NewAt(m.typ, unsafe.Pointer(&header)).Elem()
		for k := range r.trips {
			n, room := sum(m.len, roots, k), sum(m.cap, roots, k)
			if n < 0 || room < n || room > 1<<40/int64(max(m.typ.Elem().Elem().Size(), 1)) {
				return refusal("a row cannot be made")
			}
			row := rows.Index(int(k))
			row.Set(reflect.MakeSlice(row.Type(), int(n), int(room)))
		}
	}
	return nil
}
