package cli

import (
	"fmt"
	"strings"
)

func overview() string {
	var b strings.Builder
	b.WriteString("Nugo runs Go loops marked //nu:work on an OpenCL device.\n\nUsage:\n\n\tnugo command [arguments]\n\nThe commands are:\n\n")
	for _, cmd := range commands {
		fmt.Fprintf(&b, "\t%-9s %s\n", cmd.name, cmd.summary)
	}
	b.WriteString("\nRun 'nugo help command' for its arguments and an example.")
	return b.String()
}

func (c *invocation) help(args []string) error {
	text := overview()
	if len(args) > 0 && args[0] != "help" {
		cmd, err := find(args[0])
		if err != nil {
			return err
		}
		text = fmt.Sprintf("usage: nugo %s\n\n%s.\n%s\n\nExample:\n\n\t%s",
			strings.TrimSpace(cmd.name+" "+cmd.args), strings.ToUpper(cmd.summary[:1])+cmd.summary[1:], cmd.details, cmd.example)
	}
	_, err := fmt.Fprintln(c.stdout, text)
	return err
}
