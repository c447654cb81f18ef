package plan

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// The formats of tuning files, which are in the folder TuningFolder of the cache. A file is
// a line with its format and a checksum, and then a Tuning as JSON.
const (
	TuningFolder = "tuning"
	TuningFormat = "nugo-tuning-2"
	// FirstTuningFormat has a whole Variant for each winner, and no ID.
	FirstTuningFormat = "nugo-tuning-1"
)

// A Tuning holds the winners of one loop on one device. The runtime writes it. The translator
// makes a variant of each winner's schedule, which the runtime then prefers.
type Tuning struct {
	Device  string         `json:"device"`
	Loop    string         `json:"loop"` // the plan's Name and Pos
	ID      string         `json:"id,omitempty"`
	Winners map[int]Winner `json:"winners"` // by size class

	// File is the name of the file that it was read from.
	File string `json:"-"`
}

// A Winner is the fastest schedule that a search found.
type Winner struct {
	Name     string `json:"name,omitempty"` // of the variant
	Schedule string `json:"schedule,omitempty"`
	// Groups has, for each step, the work-group that replaces its own; or nil.
	Groups      [][]int64 `json:"groups,omitempty"`
	Nanoseconds int64     `json:"nanoseconds"`
	// Variant stands for Name and Schedule in the first format.
	Variant *Variant `json:"variant,omitempty"`
}

// Concerns reports whether t is about a plan. The first format knows a loop only by its place.
func (t *Tuning) Concerns(p *Plan) bool {
	return t.ID == p.ID || t.ID == "" && t.Loop == p.Name+" "+p.Pos
}

// CacheFolder returns where compiled kernels and tuning results go, or "" if there is no such place.
func CacheFolder(getenv func(string) string) string {
	if dir := getenv("NU_CACHE"); dir != "" {
		return dir
	} else if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "nugo")
	}
	return ""
}

// ReadTunings returns the files of a cache that can be read, oldest first. It does not test their checksums.
func ReadTunings(cache string) (all []Tuning) {
	if cache == "" {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Join(cache, TuningFolder)) // nothing may have been tuned
	changed := map[string]time.Time{}
	for _, e := range entries {
		data, _ := os.ReadFile(filepath.Join(cache, TuningFolder, e.Name())) // an empty file has no format
		header, contents, _ := bytes.Cut(data, []byte("\n"))
		format, _, _ := strings.Cut(string(header), " ")
		t := Tuning{File: e.Name()}
		if info, err := e.Info(); err == nil && (format == TuningFormat || format == FirstTuningFormat) && json.Unmarshal(contents, &t) == nil {
			all, changed[t.File] = append(all, t), info.ModTime()
		}
	}
	slices.SortStableFunc(all, func(a, b Tuning) int { return changed[a.File].Compare(changed[b.File]) })
	return all
}
