package bench

import (
	"fmt"
	"regexp"

	"github.com/nugo-gpu/nugo/internal/check/scratch"
)

var usedDevice = regexp.MustCompile(`(?m)^\* \d+: (.*)\n.*\n *driver: (.*)$`)

// clblastBeside returns the C peer's products with CLBlast, on the device that nugo uses.
func clblastBeside(checkout scratch.Checkout, c, nugo contender) (contender, error) {
	out, err := scratch.Command{Args: []string{checkout.Nugo, "devices"}, Env: nugo.env}.Run()
	if err != nil {
		return c, err
	}
	m := usedDevice.FindStringSubmatch(out.Stdout)
	if m == nil {
		return c, fmt.Errorf("nugo uses no device:\n%s", out.Stdout)
	}
	c.env = append(c.env, "PEER_DEVICE="+m[1], "PEER_DRIVER="+m[2])
	return c.variant("clblast"), nil
}
