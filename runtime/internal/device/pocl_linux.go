package device

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

const poclVariable = "POCL_CACHE_DIR"

// placePoCLCache gives PoCL somewhere to write if its own cache is no good, for it would find no device, or build nothing.
// ours is nugo's cache, if there is one. The notes are for people.
func placePoCLCache(ours string) (notes []string) {
	usual := poclCache()
	if isWritable(usual) {
		return nil
	}
	dir := filepath.Join(ours, "pocl")
	if ours == "" || !isWritable(dir) {
		dir = cmp.Or(privateDir(os.TempDir()), privateDir("/tmp"), privateDir("/var/tmp"))
	}
	if dir == "" {
		return []string{fmt.Sprintf("PoCL needs to write in %s, and cannot; set NU_CACHE to a writable folder", usual)}
	}
	_ = os.Setenv(poclVariable, dir) // fails only for a malformed name
	return nil
}

// poclCache returns the folder that PoCL would choose.
func poclCache() string {
	base := "/tmp"
	if home := os.Getenv("HOME"); home != "" {
		base = filepath.Join(home, ".cache")
	}
	return cmp.Or(os.Getenv(poclVariable), filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), base), "pocl", "kcache"))
}

// privateDir returns a writable folder in parent, the same from run to run, or nothing.
// PoCL loads code from it, so it must be this user's alone.
func privateDir(parent string) string {
	dir := filepath.Join(parent, fmt.Sprint("nugo-pocl-", os.Geteuid()))
	_ = os.Mkdir(dir, 0o700) // it may be there already
	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() || info.Mode().Perm() != 0o700 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() || !isWritable(dir) {
		return ""
	}
	return dir
}

// buildRoom is ample for the files of one build.
var buildRoom uint64 = 16 << 20

// roomToBuild returns an error if d's compiler would meet a full disk, at which LLVM ends the process.
func (d *Device) roomToBuild() error {
	if dir := poclCache(); d.Platform == "Portable Computing Language" && !isWritable(dir) {
		return fmt.Errorf("PoCL needs %d MiB in %s to build a kernel; free some space, or set %s", buildRoom>>20, dir, poclVariable)
	}
	return nil
}

// isWritable reports whether there is room to build, and files can be made, in dir or, if it is missing, above it.
func isWritable(dir string) bool {
	if _, err := os.Lstat(dir); os.IsNotExist(err) && filepath.Dir(dir) != dir {
		return isWritable(filepath.Dir(dir))
	}
	var disk syscall.Statfs_t
	if syscall.Statfs(dir, &disk) == nil && disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < buildRoom { // ramfs gives no size
		return false
	}
	f, err := os.CreateTemp(dir, ".tmp-")
	return err == nil && f.Close() == nil && os.Remove(f.Name()) == nil
}

// threadStack returns the size of the stacks that the C library gives a driver's threads.
func threadStack() int64 {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_STACK, &limit) != nil || int64(limit.Cur) < 0 {
		return 2 << 20
	}
	return int64(limit.Cur)
}

// finishPoCLBuilds has PoCL compile for groups of one while it builds. It would otherwise
// do so at a kernel's first launch, which the program waits for.
func finishPoCLBuilds() {
	const variable = "POCL_BINARY_SPECIALIZE_WG"
	if os.Getenv(variable) == "" {
		_ = os.Setenv(variable, "1-1-1-goffs0-smallgrid") // fails only for a malformed name
	}
}
