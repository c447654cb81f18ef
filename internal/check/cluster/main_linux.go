// Cluster runs a command with two servers of PoCL-Remote as its devices 0 and 1:
//
//	go run ./internal/check/cluster -pocl DIR [-slower 3] COMMAND...
//
// A server runs any code for anyone who connects, and listens on every address whatever it is told.
// So the servers and the command are in a new network namespace, which has only a loopback interface.
// The command finds the servers' process ids in $SERVER0 and $SERVER1.
package main

import (
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// insideVariable tells the program that it has started itself again.
const insideVariable = "NUGO_CLUSTER_INSIDE"

func main() {
	pocl := flag.String("pocl", "", "the `folder` in which conda-forge's pocl-remote=6.0 and pocl-cpu=6.0 are installed")
	slower := flag.Int("slower", 0, "give each server one processor, and keep the second's so busy that it is this many `times` slower")
	flag.Parse()
	if *pocl == "" || flag.NArg() == 0 {
		flag.Usage()
		os.Exit(2)
	}
	runtime.LockOSThread() // Children die with the thread that started them.
	var err error
	if os.Getenv(insideVariable) == "" {
		err = isolate()
	} else {
		err = serve(*pocl, *slower, flag.Args())
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() > 0 {
		os.Exit(exit.ExitCode())
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "cluster:", err)
		os.Exit(1)
	}
}

func child(env []string, args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

// isolate runs this program again, in a new network namespace.
func isolate() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := child([]string{insideVariable + "=1"}, append([]string{self}, os.Args[1:]...)...)
	if cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWNET; os.Getuid() != 0 {
		cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("no server was started, since no network namespace can be made: %w; run as root, or allow user namespaces", err)
	}
	return cmd.Wait()
}

// isNew reports whether these are the interfaces of a namespace that nobody has used: even the loopback is down.
func isNew(interfaces []net.Interface) bool {
	return len(interfaces) > 0 && !slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&net.FlagUp != 0 })
}

// serve starts the servers, and runs the command.
func serve(pocl string, slower int, command []string) error {
	if interfaces, err := net.Interfaces(); err != nil || !isNew(interfaces) {
		return errors.Join(fmt.Errorf("no server was started, since this is not a new network namespace; unset %s", insideVariable), err)
	}
	if out, err := exec.Command("ip", "link", "set", "lo", "up").CombinedOutput(); err != nil {
		return fmt.Errorf("ip, from iproute2: %v %s", err, out)
	}
	pocl, err := filepath.Abs(pocl)
	if err != nil {
		return err
	}
	driver := "OCL_ICD_VENDORS=" + filepath.Join(pocl, "etc/OpenCL/vendors")
	env := []string{driver, "POCL_DEVICES=remote remote", "NU_DEVICE=0,1"}
	for i := range 2 {
		// Each takes three ports.
		host, port := fmt.Sprint("127.0.0.", 2+i), fmt.Sprint(11000+10*i)
		// The client of PoCL 6.0 spoils its own stack if a reply comes before its sending thread has gone on.
		// On one machine a server that wakes would often take that thread's processor, but a batch job does not.
		args := []string{"chrt", "--batch", "0", filepath.Join(pocl, "bin/pocld"), "-a", host, "-p", port}
		// The driver links kernels with the linker that came with it.
		settings := []string{driver, "POCL_DEVICES=cpu", "PATH=" + filepath.Join(pocl, "bin") + ":" + os.Getenv("PATH")}
		if slower > 0 {
			args, settings = append([]string{"taskset", "-c", fmt.Sprint(i)}, args...), append(settings, "POCL_CPU_MAX_CU_COUNT=1")
		}
		server := child(settings, args...)
		server.Stdout, server.Stderr = nil, nil
		if err := server.Start(); err != nil {
			return err
		}
		if err := awaitListening(host + ":" + port); err != nil {
			return err
		}
		env = append(env, fmt.Sprintf("POCL_REMOTE%d_PARAMETERS=%s:%s/0", i, host, port), fmt.Sprintf("SERVER%d=%d", i, server.Process.Pid))
	}
	for range 2 * (slower - 1) { // a server keeps two threads busy
		if err := child(nil, "taskset", "-c", "1", "chrt", "--batch", "0", "sh", "-c", "while :; do :; done").Start(); err != nil {
			return err
		}
	}
	return child(env, command...).Run()
}

// awaitListening does not connect, since a server takes any connection for a client's.
func awaitListening(address string) error {
	for range 600 {
		out, err := exec.Command("ss", "-ltnH").Output()
		if err != nil {
			return fmt.Errorf("ss, from iproute2: %v", err)
		}
		if strings.Contains(string(out), address) {
			return nil
		}
		time.Sleep(50 * time.Millisecond)
	}
	return fmt.Errorf("pocld does not listen at %s; is -pocl the right folder?", address)
}
