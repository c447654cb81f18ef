package gocmd

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParse(t *testing.T) {
	for line, want := range map[string]string{ // flags | patterns | rest | unknown
		"build -o out -race --tags=a,b ./a ./b": "-o out -race --tags=a,b|./a ./b||",
		"build -nonsense .":                     "-nonsense|.||-nonsense",
		"build -o":                              "-o|||-o",
		"run -v . -v x.go":                      "-v|.|-v x.go|",
		"run a.go b.go in.txt c.go":             "|a.go b.go|in.txt c.go|",
		"run a.go b.go":                         "|a.go b.go||",
		"test -run X ./a ./b -count 2 -v":       "-run X -count 2 -v|./a ./b||",
		"test . -size 3 -tags x":                "-tags x|.|-size 3|",
		"test -update ./a":                      "||-update ./a|",
		"test . -v extra -race":                 "-v|.|extra -race|",
		"test -test.v . -args -tags y":          "-test.v|.|-args -tags y|",
	} {
		words := strings.Fields(line)
		l := Parse(words[0], words[1:])
		got := []string{strings.Join(l.Flags.Args(), " "), strings.Join(l.Patterns, " "), strings.Join(l.Rest, " "), l.Unknown}
		assert.Equal(t, want, strings.Join(got, "|"), line)
	}
}

func TestTagsJoinTheUsers(t *testing.T) {
	g := &Go{flags: defaults(`-mod=mod '-tags=a b'`)}
	assert.Equal(t, "a,b,nugo", g.Tags())
	g.flags = append(g.flags, Parse("build", []string{"-tags", "c"}).Flags...)
	assert.Equal(t, "c,nugo", g.Tags())
}

func TestQuoting(t *testing.T) {
	words := []string{"/a b/nugo", "it's", "x"}
	assert.Equal(t, words, SplitQuoted(JoinQuoted(words...)))
}
