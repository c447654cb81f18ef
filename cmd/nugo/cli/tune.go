package cli

import (
	"flag"
	"io"
	"time"
)

const defaultBudget = time.Minute

func (c *invocation) tune(args []string) error {
	flags := flag.NewFlagSet("tune", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	budget := flags.Duration("budget", defaultBudget, "")
	if err := flags.Parse(args); err != nil {
		return usageError(err.Error())
	}
	switch args = flags.Args(); {
	case *budget <= 0:
		return usageError("the budget must be positive, as in -budget 30s")
	case len(args) == 0:
		return usageError("name a program to run, or tests")
	case args[0] == "build" && flags.NFlag() > 0:
		return usageError("a program that is built for tuning takes its budget when it runs; set NU_TUNE=" + budget.String() + " then")
	case args[0] == "build":
		return c.build("build", args[1:], budget)
	case args[0] == "test":
		// Tuning must run even if the test's result is cached, one package at a time, with its progress shown.
		return c.build("test", append([]string{"-count=1", "-p=1", "-v"}, args[1:]...), budget)
	case args[0] == "run":
		args = args[1:]
	}
	return c.build("run", args, budget)
}
