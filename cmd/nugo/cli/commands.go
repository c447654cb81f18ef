package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/nugo-gpu/nugo/internal/front/load"
	"github.com/nugo-gpu/nugo/internal/tracetool"
	"github.com/nugo-gpu/nugo/runtime/probe"
)

type command struct {
	name, args, summary string
	details             string
	example             string
	run                 func(*invocation, []string) error
}

const likeGo = `It takes the flags and patterns of the go command, and adds the build tag nugo.
Your files and go.mod are not changed, and the module need not require nugo.`

var commands = []command{
	{
		"build", "[build flags] [packages]", "compile packages, with marked loops on the device",
		likeGo, "nugo build -o filter ./cmd/filter",
		func(c *invocation, args []string) error { return c.build("build", args, nil) },
	},
	{
		"run", "[build flags] package [arguments]", "compile and run a program",
		likeGo + "\nSignals go to the program, and its exit status is nugo's.", "nugo run . input.png",
		func(c *invocation, args []string) error { return c.build("run", args, nil) },
	},
	{
		"test", "[build and test flags] [packages]", "test packages",
		likeGo, "nugo test -race ./...",
		func(c *invocation, args []string) error { return c.build("test", args, nil) },
	},
	{
		"install", "[build flags] [packages]", "compile and install programs",
		likeGo, "nugo install ./cmd/...",
		func(c *invocation, args []string) error { return c.build("install", args, nil) },
	},
	{
		"generate", "[-check] [build flags] [packages]", "write files that offload with the go command alone",
		`For name.go with kernels it writes name.launch.go, which every build uses.
For name.go with marked loops it writes name.nu.go, which go build -tags nugo
takes instead, and adds !nugo to the build constraint of name.go.
Commit name.nucode.go and the .txt files too: they hold the translated loops.
With -check it writes nothing, and fails if a file is stale.`,
		"//go:generate go tool nugo generate", (*invocation).generate,
	},
	{
		"vet", "[build flags] [packages]", "report every translation error, without building",
		"Test files are included. go vet -vettool=$(which nugo) reports the same errors.", "nugo vet ./...", (*invocation).vet,
	},
	{
		"explain", "[-cl] [-ir[=stage]] [-test] [build flags] [packages]", "show how each marked loop runs",
		`It says what is parallel, what is copied, which checks remain, what was
transformed and what stood in the way. -cl adds the OpenCL C, and -test the test files.
-ir adds the IR after every pass, or only for a variant, a pass or variant/pass.`,
		"nugo explain -cl .", (*invocation).explain,
	},
	{
		"tune", "[-budget duration] run|test|build [arguments]", "find the best schedules for this device",
		`It runs a program or a test as nugo run and nugo test do, tries schedules on its
real launches until the budget (default ` + defaultBudget.String() + `) is spent, and remembers the best.
With build it only compiles: the program tunes itself wherever it runs with NU_TUNE=1m.`,
		"nugo tune -budget 2m run . input.png", (*invocation).tune,
	},
	{
		"devices", "", "list the OpenCL devices, and say which is used",
		"If there is none, it says why and what to install.", "NU_DEVICE=gpu nugo devices", (*invocation).devices,
	},
	{
		"trace", "summary|check|view|export|predict [flags] file", "examine a run that NU_TRACE recorded",
		"Run 'nugo trace -h' for the flags of each.", "NU_TRACE=run.jsonl nugo run . && nugo trace summary run.jsonl", (*invocation).trace,
	},
	{"version", "", "print nugo's version", "It also prints the Go version that built nugo.", "nugo version", (*invocation).version},
}

func find(name string) (command, error) {
	var names []string
	for _, cmd := range commands {
		if cmd.name == name {
			return cmd, nil
		}
		names = append(names, cmd.name)
	}
	return command{}, usageError(fmt.Sprintf("unknown command %q; use one of %s, help", name, strings.Join(names, ", ")))
}

// release is set by make dist.
var release string

func (c *invocation) version(args []string) error {
	if len(args) > 0 {
		return usageError("version takes no arguments")
	}
	built := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == load.Module {
				built = m.Version
			}
		}
	}
	_, err := fmt.Fprintf(c.stdout, "nugo %s %s %s/%s\n", cmp.Or(release, built, "(devel)"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}

func (c *invocation) devices(args []string) error {
	if len(args) > 0 {
		return usageError("devices takes no arguments")
	}
	return probe.Report(c.stdout)
}

func (c *invocation) trace(args []string) error {
	if status := tracetool.Main(args, c.stdout, c.stderr); status != 0 {
		return exitStatus(status)
	}
	return nil
}
