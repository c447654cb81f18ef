package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/nugo-gpu/nugo/internal/plan"
)

// largest bounds every number in a schedule's text.
const largest = 1 << 30

// A part is a tagged field of a Schedule or a Loop.
type part struct {
	name, on string
	value    reflect.Value
}

func parts(of any) (list []part) {
	v := reflect.ValueOf(of).Elem()
	for _, f := range reflect.VisibleFields(v.Type()) {
		if name := f.Tag.Get("part"); name != "" {
			list = append(list, part{name, f.Tag.Get("on"), v.FieldByIndex(f.Index)})
		}
	}
	return list
}

func (p part) suits(t plan.Target) bool {
	return p.on == "" || slices.Contains(strings.Fields(p.on), string(t))
}

func spell(of any) (words []string) {
	for _, p := range parts(of) {
		if p.value.IsZero() {
			continue
		}
		switch v := p.value.Interface().(type) {
		case bool:
			words = append(words, p.name)
		case []string:
			words = append(words, p.name+"="+strings.Join(v, ","))
		default:
			words = append(words, fmt.Sprint(p.name, "=", v))
		}
	}
	return words
}

// String returns the text that follows //nu:schedule. Equal schedules have equal texts.
//
//	cpu i(block=6) j(block=16 lanes=8) pack=a,b shift items=64
func (s Schedule) String() string {
	words := []string{string(s.Target)}
	if s.Basis != Tested {
		words = append(words, s.Basis.String())
	}
	for _, l := range s.Loops {
		if l.Block == 1 {
			l.Block = 0
		}
		words = append(words, l.Name+"("+strings.Join(spell(&l), " ")+")")
	}
	return strings.Join(append(words, spell(&s)...), " ")
}

// Word spells a name so that a schedule's text can hold it.
func Word(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' {
			return r
		}
		return '_'
	}, name)
}

var (
	spacedSign = regexp.MustCompile(` ?([=,]) ?| ?(\()`)
	nextWord   = regexp.MustCompile(`^([^ ()]+)(\(([^()]*)\))? ?`)
)

// Parse is the reverse of String.
func Parse(text string) (s Schedule, err error) {
	target, rest, _ := strings.Cut(spacedSign.ReplaceAllString(strings.Join(strings.Fields(text), " "), "$1$2"), " ")
	if s.Target = plan.Target(target); !slices.Contains([]plan.Target{plan.CPU, plan.GPU, plan.Host}, s.Target) {
		return s, errors.New("it must start with cpu, gpu or host")
	}
	for rest != "" && err == nil {
		m := nextWord.FindStringSubmatch(rest)
		switch {
		case m == nil || strings.HasPrefix(rest[len(m[0]):], "("):
			return s, errors.New("its brackets do not match")
		case m[2] != "":
			l := Loop{Name: m[1]}
			for word := range strings.FieldsSeq(m[3]) {
				err = cmp.Or(err, set(&l, s.Target, word))
			}
			s.Loops = append(s.Loops, l)
		case slices.Contains(bases, m[1]):
			s.Basis = Basis(slices.Index(bases, m[1]))
		default:
			err = set(&s, s.Target, m[1])
		}
		rest = rest[len(m[0]):]
	}
	return s, err
}

// set reads one word into a part.
func set(of any, target plan.Target, word string) error {
	name, value, assigns := strings.Cut(word, "=")
	all := slices.DeleteFunc(parts(of), func(p part) bool { return !p.suits(target) })
	i := slices.IndexFunc(all, func(p part) bool { return p.name == name })
	if i < 0 {
		var names []string
		for _, p := range all {
			names = append(names, p.name)
		}
		return fmt.Errorf("%s is none of the parts that may stand there on a %s: %s", name, target, strings.Join(names, ", "))
	}
	v := all[i].value
	switch n, err := strconv.Atoi(value); {
	case !v.IsZero():
		return fmt.Errorf("%s is given twice", name)
	case v.Kind() == reflect.Bool && assigns:
		return fmt.Errorf("%s takes no value", name)
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case value == "":
		return fmt.Errorf("%s needs a value", name)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.ValueOf(strings.Split(value, ",")))
	case v.Kind() == reflect.String:
		v.SetString(value)
	case err != nil || n < 1 || n > largest:
		return fmt.Errorf("%s needs a number from 1 to %d", name, largest)
	default:
		v.SetInt(int64(n))
	}
	return nil
}

// Check returns an error if s has a part that its target lacks, or a number out of range.
func (s Schedule) Check() error {
	all := parts(&s)
	for _, l := range s.Loops {
		all = append(all, parts(&l)...)
	}
	for _, p := range all {
		if !p.value.IsZero() && !p.suits(s.Target) {
			return fmt.Errorf("a %s has no %s", s.Target, p.name)
		}
		if p.value.CanInt() && (p.value.Int() < 0 || p.value.Int() > largest) {
			return fmt.Errorf("%s needs a number from 1 to %d", p.name, largest)
		}
	}
	return nil
}
