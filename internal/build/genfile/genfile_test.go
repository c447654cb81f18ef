package genfile

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNames(t *testing.T) {
	assert.Equal(t, "a_linux.nu.go", Twin("a_linux.go"))
	assert.Equal(t, "a.nu_test.go", Twin("a_test.go"))
	for _, name := range []string{"a.go", "a.b_test.go"} {
		assert.Equal(t, name, Source(Twin(name)))
		assert.Equal(t, name, Source(Launchers(name)))
		assert.Empty(t, Source(name))
	}
}

func TestConstraintIsAddedAndRemoved(t *testing.T) {
	for src, want := range map[string]string{
		"// Package p.\npackage p\n//go:build no\n":                   "//go:build !nugo\n\n// Package p.\npackage p\n//go:build no\n",
		BOM + "package p\r\n":                                         BOM + "//go:build !nugo\r\n\r\npackage p\r\n",
		"/* (c)\n//go:build no\n*/\n\n//go:build a || b\n\npackage p": "/* (c)\n//go:build no\n*/\n\n//go:build (a || b) && !nugo\n\npackage p",
	} {
		got := Constrain([]byte(src), And(Constraint([]byte(src)), Untranslated))
		assert.Equal(t, want, string(got))
		original, had := Original(Constraint(got))
		assert.True(t, had)
		assert.Equal(t, src, string(Constrain(got, original)))
	}
}

func TestRewriteKeepsLines(t *testing.T) {
	src := []byte("// +build a b\n// +build !nugo\n\npackage p\n")
	original, _ := Original(Constraint(src))
	assert.Equal(t, "//go:build a || b\n\n\npackage p\n", string(Rewrite(src, original)))
}
