//go:build linux || darwin

package record

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"syscall"
)

const (
	// Up to mapFrom bytes a trace is written by system calls, so that tail -f can follow it.
	mapFrom = 1 << 20
	// block is a multiple of every page size.
	block = 64 << 10
)

// A file is written through a shared mapping once it is long. A system call
// would cost more than all the rest of an event; and unlike a buffer, a mapping
// loses nothing when the program ends, of which Go gives a library no notice.
//
// The file grows by blocks of spaces, which JSON ignores. They stand at the end of
// the last event's line, whose newline is held back, so every line is an event.
type file struct {
	*os.File
	size   int64
	mapped []byte // the end of the file
	free   []byte // the spaces in it
	spaces []byte // a block of them
	plain  bool   // the file system has no mappings
}

// create starts a trace's file.
func create(name string) (io.Writer, error) {
	if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
		// A pipe, a device, or a link such as /dev/stderr may have other writers.
		return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o666)
	}
	f, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	// Any other error means that the file system has no locks.
	if err = syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		err = fmt.Errorf("another process is recording to %s", name)
	} else {
		err = f.Truncate(0)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return &file{File: f, spaces: bytes.Repeat([]byte{' '}, block)}, nil
}

// Write appends whole lines.
func (f *file) Write(lines []byte) (n int, err error) {
	if f.mapped == nil && (f.size < mapFrom || !f.canMap()) {
		n, err = f.File.Write(lines)
		f.size += int64(n)
		return n, err
	}
	// If someone truncates the file, a store faults, which must not end the program.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("write %s: the file has shrunk, or its disk is full", f.Name())
		}
	}()
	for line := range bytes.Lines(lines) {
		if err := f.store(line[:len(line)-1]); err != nil {
			return 0, err
		}
	}
	return len(lines), nil
}

func (f *file) canMap() bool {
	if !f.plain {
		trial, err := f.mapEnd(0)
		f.plain = err != nil || syscall.Munmap(trial) != nil
	}
	return !f.plain
}

func (f *file) mapEnd(from int64) ([]byte, error) {
	return syscall.Mmap(int(f.Fd()), from, int(f.size-from), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
}

func (f *file) store(event []byte) error {
	first := f.mapped == nil // The line before has its newline.
	if len(f.free) <= len(event) {
		if err := f.grow(len(event) + 1); err != nil {
			return err
		}
	}
	if !first {
		f.free[0], f.free = '\n', f.free[1:]
	}
	// The brace goes last: copy keeps no order, and half an event must not pass for a whole one.
	copy(f.free[1:], event[1:])
	f.free[0], f.free = event[0], f.free[len(event):]
	return nil
}

// grow makes room for n bytes. Writing the spaces finds a full disk in good time.
func (f *file) grow(n int) error {
	end := f.size - int64(len(f.free))
	for f.size < end+int64(n) {
		written, err := f.File.Write(f.spaces[f.size%block:])
		if f.size += int64(written); err != nil {
			return err
		}
	}
	mapped, err := f.mapEnd(end - end%block)
	if err == nil && f.mapped != nil {
		err = syscall.Munmap(f.mapped)
	}
	if err != nil {
		return &os.PathError{Op: "map", Path: f.Name(), Err: err}
	}
	f.mapped, f.free = mapped, mapped[end%block:]
	return nil
}
