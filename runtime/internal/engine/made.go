package engine

import (
	"reflect"
	"runtime"
	"slices"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
)

// madeRows is a plan.Made, as offsets.
type madeRows struct {
	*plan.Made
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
	for i, m := range v.Made {
		c := r.follow(m.Name, m.Path)
		if c.expect(c.typ.Kind() == reflect.Slice && c.typ.Elem().Kind() == reflect.Slice, "a slice of slices"); c.err != nil {
			return stale("%s: %w", m.Name, c.err)
		}
		v.made = append(v.made, madeRows{&v.Made[i], c.path, c.typ, terms(m.Len), terms(m.Cap)})
	}
	return err
}

// A polynomial has a coefficient for each power of the iteration's number.
type polynomial []int64

func polynomialOf(terms []madeTerm, roots []Root) (p polynomial) {
	for _, t := range terms {
		product := t.Factor
		for i := range t.params {
			product *= int64(t.params[i].word(t.params[i].find(roots)))
		}
		p = append(p, make(polynomial, max(t.Power+1-len(p), 0))...)
		p[t.Power] += product
	}
	return p
}

func (p polynomial) at(iteration int64) (value int64) {
	for _, c := range slices.Backward(p) {
		value = value*iteration + c
	}
	return value
}

// A madeTable is the rows that a launch has made, and those that they replace.
type madeTable struct {
	*madeRows
	rows, old reflect.Value
	isAll     bool // the slice has no further rows
}

func (m *madeTable) addresses() span {
	return span{Hi: int64(m.rows.Len()) * int64(unsafe.Sizeof(sliceHeader{}))}.Shift(addressOf(m.rows.UnsafePointer()))
}

// makeRows makes the rows that the iterations would. It leaves to the original loop what would panic.
func (r *run) makeRows(roots []Root) error {
	const sharedBytes = 256 << 10 // clearing more repays waking the other cores
	for i := range r.more.made {
		m := &r.more.made[i]
		if err := syncScope(r.scope, "a loop makes rows", r.Pos); err != nil {
			return err
		}
		var header sliceHeader // a copy, since the variable may be on the caller's stack
		if at := m.find(roots); at != nil {
			header = *(*sliceHeader)(at)
		}
		if int64(header.len) < r.trips {
			return refusal("it has more iterations than rows")
		}
		rows := reflect.NewAt(m.typ, unsafe.Pointer(&header)).Elem().Slice(0, int(r.trips))
		r.reach.made = append(r.reach.made, madeTable{m, rows, cloneRows(rows), rows.Len() == header.len})
		length, capacity, size := polynomialOf(m.len, roots), polynomialOf(m.cap, roots), int64(max(m.typ.Elem().Elem().Size(), 1))
		total, cores := int64(0), 1
		for k := range r.trips {
			n, room := length.at(k), capacity.at(k)
			if n < 0 || room < n || room > 1<<40/size {
				return refusal("a row cannot be made")
			}
			if total += room * size; total > sharedBytes {
				cores = runtime.GOMAXPROCS(0)
			}
		}
		r.host.team.Run(cores, r.trips, func(k int64) {
			row := rows.Index(int(k))
			row.Set(reflect.MakeSlice(row.Type(), int(length.at(k)), int(capacity.at(k))))
		})
	}
	return nil
}

// unmakeRows swaps the new rows for the old, for a loop that has yet to run and may read those.
func (r *run) unmakeRows() {
	for _, m := range slices.Backward(r.reach.made) {
		made := cloneRows(m.rows)
		reflect.Copy(m.rows, m.old)
		reflect.Copy(m.old, made)
	}
}

func cloneRows(rows reflect.Value) reflect.Value {
	return reflect.AppendSlice(reflect.MakeSlice(rows.Type(), 0, rows.Len()), rows)
}

// makesAll reports whether the launch has made every row of the kth operand, a table.
func (r *run) makesAll(k int) bool {
	return slices.ContainsFunc(r.reach.made, func(m madeTable) bool { return m.isAll && samePath(m.Path, r.Operands[k].Path) })
}

// distinctMade refuses a loop that can reach the rows that it makes under another name, by which it may expect the old ones.
func (r *run) distinctMade(roots []Root) error {
	for i, m := range r.reach.made {
		at := m.addresses()
		reached := slices.ContainsFunc(r.reach.made[:i], func(other madeTable) bool { return other.addresses().Overlaps(at) })
		holds := func(p *path) bool { return at.Overlaps(span{Hi: 1}.Shift(addressOf(p.find(roots)))) }
		for k := range r.params {
			reached = reached || holds(&r.params[k].path)
		}
		for k := range r.operands {
			var o operand
			if s := &r.operands[k]; s.Kind != plan.Rows && s.Kind != plan.Constant && !samePath(s.Path, m.Path) && o.bind(s, roots) == nil {
				reached = reached || holds(&s.path) || hasHeaders(r.operands[k:], o.home, o.homeSize, at)
			}
		}
		if len(r.more.components) > 0 {
			r.walk(r.reach.starts, r.more.components[0]) // from all starts, so through every component
			times := 0
			for _, o := range r.tables.graph.found {
				if r.addresses(o).Overlaps(at) {
					times++
				}
			}
			reached = reached || times > 1 || times > 0 && !slices.ContainsFunc(r.more.entries, func(e entry) bool { return samePath(e.Path, m.Path) })
		}
		if reached {
			return r.tell("it makes the rows of " + m.Name + ", and also reaches them in another way")
		}
	}
	return nil
}

// hasHeaders reports whether size bytes of the first of the operands, or their rows, are a table that overlaps some addresses.
func hasHeaders(ops []source, home unsafe.Pointer, size int64, addresses span) (found bool) {
	if !ops[0].Table {
		return false
	}
	found = addresses.Overlaps(span{Hi: size}.Shift(addressOf(home)))
	for i := int64(0); !found && ops[1].Table && i < size; i += ops[0].headers {
		data, n, _ := ops[1].header(unsafe.Add(home, i))
		found = hasHeaders(ops[1:], data, n*ops[1].Elem, addresses)
	}
	return found
}

// remade returns, for each row that an isolated launch has made, the header in which the original loop stores its own.
func (r *run) remade() map[unsafe.Pointer]*sliceHeader {
	headers := map[unsafe.Pointer]*sliceHeader{}
	for _, m := range r.reach.made {
		for k := range m.rows.Len() {
			headers[m.old.Index(k).UnsafePointer()] = (*sliceHeader)(m.rows.Index(k).Addr().UnsafePointer())
		}
	}
	return headers
}
