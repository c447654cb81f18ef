// Package conformance runs the programs of testdata/conformance through nugo, and compares them with plain Go.
//
// A case is one Go file of package main. Its output under nugo must equal NAME.out if that file exists,
// and otherwise its output under go build. Header lines adjust this:
//
//	// conform: launches N   at least N kernel launches (default 1)
//	// conform: copies N     at most N transfers when memory is not shared
//	// conform: megabytes N  at most N MB transferred then, by the program's trace
//	// conform: waits N      the host waits at most N times then, by the same
//	// conform: env K=V      set a variable
//	// conform: require M@V  the case imports this module
//	// conform: refuse       the build must fail, naming each line marked `// want`
//	// conform: may refuse   a refusal with a position is as good as Go's result
//
// To save linking each case twice, all become packages of one program, which runs the one that its argument names.
// So a case must launch nothing while its variables are initialised.
package conformance

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// A Case is one program, and what is expected of it.
type Case struct {
	Name      string // group/name
	Want      string // its output; Build fills it in if there is no NAME.out
	Launches  int
	Copies    int     // negative if any number will do
	Megabytes float64 // 0 if any number will do
	Waits     int     // likewise
	Env       []string

	source            string
	requires          []string
	refuse, mayRefuse bool
}

var header = regexp.MustCompile(`(?m)^// conform: (\w*) *(.*)$`)

// Load reads the cases in the given files and folders.
func Load(paths ...string) (cases []Case, err error) {
	for _, root := range paths {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" {
				return err
			}
			c, err := read(path)
			cases = append(cases, c)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("no cases in %s", strings.Join(paths, ", "))
	}
	return cases, nil
}

func read(path string) (Case, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return Case{}, err
	}
	source, err := os.ReadFile(path)
	if err != nil {
		return Case{}, err
	}
	stem := strings.TrimSuffix(path, ".go")
	want, err := os.ReadFile(stem + ".out")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Case{}, err
	}
	name := filepath.Base(filepath.Dir(stem)) + "/" + filepath.Base(stem)
	c := Case{Name: name, Want: string(want), Launches: 1, Copies: -1, source: string(source)}
	for _, line := range header.FindAllStringSubmatch(c.source, -1) {
		var err error
		switch key, value := line[1], strings.TrimSpace(line[2]); key {
		case "launches":
			c.Launches, err = strconv.Atoi(value)
		case "copies":
			c.Copies, err = strconv.Atoi(value)
		case "megabytes":
			c.Megabytes, err = strconv.ParseFloat(value, 64)
		case "waits":
			c.Waits, err = strconv.Atoi(value)
		case "may":
			c.mayRefuse = true
		case "env":
			c.Env = append(c.Env, value)
		case "require":
			c.requires = append(c.requires, value)
		case "refuse":
			c.refuse = true
		default:
			err = errors.New("want launches, copies, megabytes, waits, env, require, refuse or may refuse")
		}
		if err != nil {
			return Case{}, fmt.Errorf("%s: %q: %w", path, line[0], err)
		}
	}
	return c, nil
}
