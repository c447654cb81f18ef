package cpu_test

import "testing"

func TestPrivate(t *testing.T) {
	histogram.Changes(t, "cpu i() private items=2", "private", change{
		Before: []string{`(?s)^step main\nfor i in .*\tbins\[.*\] \+= 1`},
		After:  []string{`binsPrivate\[.*\] = 0`, `binsPrivate\[.*\] \+= 1`, `(?s)step merge.*bins\[`},
	})
	scale.Refuses(t, map[string]string{"cpu i() private": "private needs an operand that several iterations update"})
}
