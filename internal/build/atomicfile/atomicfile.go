// Package atomicfile replaces files so that a reader sees the old contents or the new, never a part.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file, or the one that it links to, and keeps its permissions.
func Write(name string, data []byte) error {
	mode := fs.FileMode(0o644)
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	if info, err := os.Stat(name); err == nil {
		mode = info.Mode().Perm()
	}
	// The go command ignores a name that starts with a dot, should this one be left behind.
	tmp, err := os.CreateTemp(filepath.Dir(name), ".nugo-*")
	if err != nil {
		return err
	}
	_, err = tmp.Write(data)
	// Without the Sync, a crash soon after the rename can leave an empty file.
	if err = errors.Join(err, tmp.Sync(), tmp.Close(), os.Chmod(tmp.Name(), mode)); err == nil {
		err = os.Rename(tmp.Name(), name)
	}
	if err != nil {
		_ = os.Remove(tmp.Name()) // the first error is the one to report
	}
	return err
}
