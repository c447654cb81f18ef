package tracetool

import (
	"flag"
	"fmt"
)

func exportCommand(flags *flag.FlagSet) func(*job) error {
	format := flags.String("format", "", "")
	out := flags.String("o", "", "")
	return func(j *job) error {
		write := map[string]func(*run, string) ([]byte, error){"pnml": pnml, "dot": dot, "svg": svg, "chrome": chrome, "pprof": pprof}[*format]
		if write == nil {
			return usageError{fmt.Errorf("-format is pnml, dot, svg, chrome or pprof, not %q", *format)}
		}
		r, err := j.load()
		if err != nil {
			return err
		}
		data, err := write(r, j.file)
		if err != nil {
			return err
		}
		return j.save(*out, data)
	}
}
