package cl

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unsafe"
)

// A Search says where drivers are looked for.
type Search struct {
	Loaders []string // libraries that export the OpenCL API; the first that loads is used
	ICDs    string   // the .icd file, or folder of them, that is read when no loader is installed
	Vendors []string // drivers that may be installed without an .icd file
}

// DefaultSearch returns the places for this system.
func DefaultSearch() Search {
	switch runtime.GOOS {
	case "darwin":
		return Search{Loaders: []string{"/System/Library/Frameworks/OpenCL.framework/OpenCL"}}
	case "windows":
		return Search{Loaders: []string{"OpenCL.dll"}}
	}
	s := Search{Loaders: []string{"libOpenCL.so.1", "libOpenCL.so"}, ICDs: os.Getenv("OCL_ICD_VENDORS")}
	if s.ICDs == "" { // otherwise the user has said which drivers to use
		s.ICDs = "/etc/OpenCL/vendors"
		s.Vendors = []string{"libnvidia-opencl.so.1", "libamdocl64.so", "libigdrcl.so", "libintelocl.so", "libpocl.so.2"}
	}
	return s
}

// Platforms loads the drivers. The notes say, for people, what was tried and how it went.
func (s Search) Platforms() (found []*Platform, notes []string) {
	if !Supported {
		return nil, []string{"this program was built without OpenCL (the tag nuhost, or an unsupported system)"}
	}
	defer SaveSignals().Restore()
	note := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	for _, name := range s.Loaders {
		lib, err := open(name)
		if err != nil {
			note("loader %s: %v", name, err)
			continue
		}
		found = fromLoader(lib)
		note("loader %s: %d driver(s)", name, len(found))
		break
	}
	var listed []string
	if len(found) == 0 && s.ICDs != "" {
		// A loader does not say why it found nothing, so its files are read here too.
		if listed = readICDs(s.ICDs); len(listed) == 0 {
			note("no .icd file in %s names a driver", s.ICDs)
		}
	}
	for i, name := range append(listed, s.Vendors...) {
		lib, err := open(name)
		if err != nil {
			if i < len(listed) {
				note("driver %s: %v", name, err)
			}
			continue
		}
		for _, p := range fromVendor(lib) {
			// The loader may have loaded it already, or another version of it.
			if !slices.ContainsFunc(found, func(q *Platform) bool { return q.id == p.id || q.Name() == p.Name() }) {
				found = append(found, p)
				note("driver %s: loaded directly", name)
			}
		}
	}
	return found, notes
}

// Candidates returns the libraries from which Platforms might get a driver.
func (s Search) Candidates() []string {
	if !Supported {
		return nil
	}
	if s.ICDs == "" { // only the system's loader knows
		return s.Loaders
	}
	found := readICDs(s.ICDs)
	if extra := os.Getenv("OCL_ICD_FILENAMES"); extra != "" {
		found = append(found, extra)
	}
	for _, name := range s.Vendors {
		if len(found) == 0 {
			if _, err := open(name); err == nil {
				found = append(found, name)
			}
		}
	}
	return found
}

func readICDs(place string) (libraries []string) {
	files := []string{place}
	if entries, err := os.ReadDir(place); err == nil {
		files = nil
		for _, e := range entries {
			files = append(files, filepath.Join(place, e.Name()))
		}
	}
	for _, file := range files {
		if filepath.Ext(file) != ".icd" {
			continue
		}
		if text, err := os.ReadFile(file); err == nil && len(text) > 0 {
			libraries = append(libraries, strings.TrimSpace(string(text)))
		}
	}
	return libraries
}

// platformIDs calls a function with the signature of clGetPlatformIDs.
func platformIDs(fn uintptr) []uintptr {
	var p Platform
	p.table[getPlatformIDs] = fn
	ids, count := make([]uintptr, 32), new(uint32)
	if p.do(getPlatformIDs, uintptr(len(ids)), first(ids), heap(count)) != nil {
		return nil
	}
	return ids[:min(int(*count), len(ids))]
}

func fromLoader(lib uintptr) (found []*Platform) {
	var exported Platform
	for fn, name := range names {
		if name != "" {
			exported.table[fn] = symbol(lib, name)
		}
	}
	for _, id := range platformIDs(exported.table[getPlatformIDs]) {
		found = append(found, &Platform{id: id, table: exported.table})
	}
	return found
}

// fromVendor does a loader's job: a platform's first word points to its driver's functions.
func fromVendor(lib uintptr) (found []*Platform) {
	const entry = "clIcdGetPlatformIDsKHR"
	fn := symbol(lib, entry)
	if lookup := symbol(lib, "clGetExtensionFunctionAddress"); fn == 0 && lookup != 0 {
		name := cString(entry)
		fn = invoke(lookup, []uintptr{first(name)})
		runtime.KeepAlive(name)
	}
	for _, id := range platformIDs(fn) {
		dispatch := *(*unsafe.Pointer)(pointer(id))
		found = append(found, &Platform{id: id, table: *(*[len(names)]uintptr)(dispatch)})
	}
	return found
}
