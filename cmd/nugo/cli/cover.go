package cli

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/nugo-gpu/nugo/codegen/host"
	"github.com/nugo-gpu/nugo/internal/build/genfile"
	"github.com/nugo-gpu/nugo/internal/build/gocmd"
)

// The go command hands the cover tool the files on disk, whatever -overlay says,
// so under -cover no loop would be offloaded. nugo therefore runs as -toolexec:
//
//	nugo toolexec overlay.json n [n words of the user's own -toolexec] tool arguments...
const coverTool = "toolexec"

func covers(g *gocmd.Go) bool {
	return slices.ContainsFunc([]string{"cover", "covermode", "coverpkg", "coverprofile"}, func(name string) bool {
		value, set := g.Flag(name)
		return set && value != "false"
	})
}

func coverWrapper(g *gocmd.Go, overlay string) (string, error) {
	self, err := os.Executable()
	own, _ := g.Flag("toolexec")
	words := gocmd.SplitQuoted(own)
	return gocmd.JoinQuoted(slices.Concat([]string{self, coverTool, overlay, strconv.Itoa(len(words))}, words)...), err
}

func (c *invocation) toolexec(args []string) error {
	if len(args) < 3 {
		return usageError("toolexec is for nugo's own use")
	}
	overlay, command := args[0], args[2:]
	n, err := strconv.Atoi(args[1])
	if err != nil || n < 0 || n >= len(command) {
		return usageError("toolexec is for nugo's own use")
	}
	cmd := exec.Command(command[0], command[1:]...)
	switch {
	case strings.TrimSuffix(filepath.Base(command[n]), ".exe") != "cover":
		return c.attach(cmd)
	case slices.Contains(command[n:], "-V=full"):
		// Keep these results apart from those of the plain tool in the build cache.
		out, err := gocmd.Output(cmd)
		if err == nil {
			_, err = fmt.Fprintf(c.stdout, "%s+nugo\n", bytes.TrimSpace(out))
		}
		return err
	}
	return c.cover(cmd, overlay)
}

// cover instruments the user's statements in each translated file.
func (c *invocation) cover(cmd *exec.Cmd, overlay string) error {
	replacements, err := gocmd.ReadReplacements(overlay)
	if err != nil {
		return err
	}
	if c.scratch, err = os.MkdirTemp("", "nugo-"); err != nil {
		return err
	}
	unmasks := map[int]func([]byte) []byte{} // by the file's distance from the last
	for i, name := range cmd.Args {
		if replacements[name] == "" {
			continue
		}
		text, err := os.ReadFile(replacements[name])
		if err != nil {
			return err
		}
		text, unmasks[len(cmd.Args)-i] = host.Mask(text)
		text = slices.Concat([]byte("//line "+name+":1:1\n"), bytes.TrimPrefix(text, []byte(genfile.BOM)))
		cmd.Args[i] = filepath.Join(c.scratch, filepath.Base(name))
		if err := os.WriteFile(cmd.Args[i], text, 0o600); err != nil {
			return err
		}
	}
	if err := c.attach(cmd); err != nil || len(unmasks) == 0 {
		return err
	}

	list, err := os.ReadFile(cmd.Args[slices.Index(cmd.Args, "-outfilelist")+1])
	if err != nil {
		return err
	}
	outputs := strings.Split(strings.TrimSpace(string(list)), "\n")
	for distance, unmask := range unmasks {
		name := outputs[len(outputs)-distance]
		text, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		if err := os.WriteFile(name, unmask(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}
