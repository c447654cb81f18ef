// Package cache keeps files that can always be made again. A damaged, missing,
// read-only or shared cache only costs time.
//
// A file is one line, "FORMAT sha256-of-the-rest", and then its contents.
package cache

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// A Shelf holds the files of one format.
type Shelf struct {
	Root   string // the whole cache; empty if there is none
	Folder string
	Format string // with its version
}

// Key returns a file name that depends on every part.
func Key(parts ...string) string {
	h := sha256.New()
	for _, p := range parts {
		h.Write(fmt.Appendf(nil, "%d:%s", len(p), p))
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:16])
}

// Path returns where the file for key is kept.
func (s Shelf) Path(key string) string { return filepath.Join(s.Root, s.Folder, key) }

func (s Shelf) header(contents []byte) []byte {
	return fmt.Appendf(nil, "%s %x", s.Format, sha256.Sum256(contents))
}

// Load returns what was stored under key, or nil unless it is intact and of this format.
func (s Shelf) Load(key string) []byte {
	if s.Root == "" {
		return nil
	}
	data, err := os.ReadFile(s.Path(key))
	header, contents, _ := bytes.Cut(data, []byte("\n"))
	if err != nil || !bytes.Equal(header, s.header(contents)) {
		return nil
	}
	return contents
}

// Store replaces the file for key, atomically.
func (s Shelf) Store(key string, contents []byte) error {
	if s.Root == "" {
		return errors.New("there is no cache folder; set NU_CACHE")
	}
	dir := filepath.Dir(s.Path(key))
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	f, err := os.CreateTemp(dir, ".tmp-")
	if err != nil {
		return err
	}
	_, err = f.Write(append(append(s.header(contents), '\n'), contents...))
	if err = errors.Join(err, f.Close(), os.Chmod(f.Name(), 0o644)); err == nil {
		err = os.Rename(f.Name(), s.Path(key))
	}
	if err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return nil
}
